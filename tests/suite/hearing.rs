//! Real whisper on audio files.

use std::path::Path;

use crate::support::home::NULL;
use crate::support::sound::{ffmpeg, fixture};
use crate::support::*;

#[track_caller]
pub fn assert_is_the_sample(text: &str) {
    assert_eq!(
        words(text).replace('5', "five"),
        "set a timer for five minutes"
    );
}

#[test]
fn files_as_people_have_them_are_heard() {
    let _cores = heavy();
    let home = Home::with_whisper();
    let mut daemon = home.start(NULL);
    let forms = [
        ("u8.wav", "-c:a pcm_u8 -ar 11025"),
        ("s24.wav", "-c:a pcm_s24le -ar 96000"),
        ("float.wav", "-c:a pcm_f32le -ar 44100"),
        ("mulaw.wav", "-c:a pcm_mulaw -ar 8000"),
        ("adpcm.wav", "-c:a adpcm_ms"),
        ("right only.wav", "-af pan=stereo|c1=c0"),
        ("opposed.wav", "-af pan=stereo|c0=c0|c1=-1*c0"),
        ("quiet.wav", "-af volume=-42dB"),
        ("six.flac", "-ac 6"),
        ("é.mp3", "-ar 44100 -ac 2"),
        ("vorbis.ogg", "-c:a libvorbis"),
        ("opus.ogg", "-c:a libopus"),
        ("aac.m4a", "-c:a aac -ar 44100"),
        ("alac.m4a", "-c:a alac"),
        ("misnamed.wav", "-f mp3"),
        ("unknown length.wav", "-seekable 0"),
        ("rf64.wav", "-rf64 always"),
    ];
    for (name, arguments) in forms {
        eprintln!("{name}");
        assert_is_the_sample(
            daemon
                .transcribe(&ffmpeg(&home, &sample(), arguments, name))
                .worked(),
        );
    }
    assert_is_the_sample(&home.ctl(&["transcribe", "é.mp3"]));
}

/// The bytes that ffmpeg makes of a recording.
fn encoded(home: &Home, recording: &Path, arguments: &str, ending: &str) -> Vec<u8> {
    let name = format!("part.{ending}");
    std::fs::read(ffmpeg(home, recording, arguments, &name)).unwrap()
}

#[test]
fn a_voice_on_one_of_a_mixing_desks_channels_is_heard() {
    let _cores = heavy();
    let home = Home::with_whisper();
    let mut daemon = home.start(NULL);
    for silent_channels in [31, 49] {
        stdout(
            home.command("sox")
                .arg(sample())
                .args(["-b", "24", "desk.wav", "remix"])
                .args(vec!["0"; silent_channels])
                .arg("1"),
        );
        let wav = home.path("desk.wav");
        let rf64 = ffmpeg(&home, &wav, "-rf64 always -c:a pcm_s24le", "rf64.wav");
        assert_is_the_sample(daemon.transcribe(&wav).worked());
        assert_is_the_sample(daemon.transcribe(&rf64).worked());
    }
}

#[test]
fn a_file_is_heard_to_its_end_whatever_length_it_states() {
    let _cores = heavy();
    let home = Home::with_whisper();
    let mut daemon = home.start(NULL);
    stdout(
        home.command("sox")
            .args([fixture("jarvis-time"), sample()])
            .args(["paused.wav", "pad", "20@2"]),
    );
    let paused = home.path("paused.wav");
    let piped_mp3 = encoded(&home, &paused, "-q:a 2 -seekable 0", "mp3");
    // A recorder that is killed leaves the lengths of its first moments, or none.
    let killed_at = |length: u32| {
        let mut wav = std::fs::read(&paused).unwrap();
        wav[4..8].copy_from_slice(&(length + 36).to_le_bytes());
        wav[40..44].copy_from_slice(&length.to_le_bytes());
        wav
    };
    for bytes in [piped_mp3, killed_at(0), killed_at(32_000)] {
        let heard = words(daemon.transcribe(&home.write("whole", bytes)).worked());
        assert!(heard.ends_with("minutes"), "{heard}");
    }
}

#[test]
fn joined_files_are_all_heard() {
    let _cores = heavy();
    let home = Home::with_whisper();
    let mut daemon = home.start(NULL);
    let cases = [
        ("mp3", "", ""),
        ("mp3", "-ar 22050", "-ar 44100 -ac 2"),
        ("ogg", "-c:a libvorbis", "-c:a libvorbis -ar 44100 -ac 2"),
        ("ogg", "-c:a libopus", "-c:a libvorbis"),
        ("wav", "", "-c:a pcm_s24le -ar 48000"),
    ];
    for (ending, first, second) in cases {
        let mut joined = encoded(&home, &fixture("jarvis-time"), first, ending);
        joined.extend(encoded(&home, &sample(), second, ending));
        let heard = words(daemon.transcribe(&home.write("joined", joined)).worked());
        assert!(
            heard.contains("what time") && heard.ends_with("minutes"),
            "{ending} {second}: {heard}"
        );
    }
}

#[test]
fn sound_that_cannot_be_read_is_reported_after_the_text_of_the_rest() {
    let _cores = heavy();
    let home = Home::with_whisper();
    let mut daemon = home.start(NULL);
    let passage = |ending| encoded(&home, &fixture("passage"), "", ending);
    let cut = |bytes: Vec<u8>| bytes[..bytes.len() / 2].to_vec();
    let holed = |mut bytes: Vec<u8>| {
        let fifth = bytes.len() / 5;
        bytes[3 * fifth..4 * fifth].fill(0);
        bytes
    };
    let joined = |ending| [passage(ending), encoded(&home, &sample(), "", ending)].concat();
    let cases = [
        (cut(passage("flac")), "it is damaged"),
        (cut(passage("mp3")), "it is damaged"),
        (holed(passage("ogg")), "it is damaged"),
        (holed(passage("m4a")), "it is damaged"),
        (joined("flac"), "name each of them"),
        (joined("m4a"), "name each of them"),
        (joined("webm"), "name each of them"),
        (joined("aiff"), "name each of them"),
    ];
    for (bytes, cause) in cases {
        let turn = daemon.transcribe(&home.write("faulty", bytes));
        assert_has(turn.failed("audio_error"), cause);
        assert_has(&turn.field("transcript", "text"), "morning");
    }
}

#[test]
fn an_unsupported_file_gets_its_cause_and_a_command_that_works() {
    let _cores = heavy();
    let home = Home::with_whisper();
    let mut daemon = home.start(NULL);
    let cases = [
        ("surround.m4a", "-ac 6", "6 channels"),
        ("surround.opus", "-ac 6", "6 channels"),
        ("film.mkv", "-c:a ac3", "codec"),
        ("old.wma", "", "not audio in a supported format"),
    ];
    for (name, arguments, cause) in cases {
        let turn = daemon.transcribe(&ffmpeg(&home, &sample(), arguments, name));
        let message = turn.failed("audio_error");
        assert_has(message, cause);
        let advice = message.as_str().unwrap().split('`').nth(1).unwrap();
        stdout(
            home.command("sh")
                .args(["-c", &advice.replace("FILE", name)]),
        );
        assert_is_the_sample(daemon.transcribe(&home.path("mono.wav")).worked());
        std::fs::remove_file(home.path("mono.wav")).unwrap();
    }
}

#[test]
fn an_unreadable_file_gets_its_cause() {
    let mut daemon = Daemon::start(NULL);
    let home = daemon.home.clone();
    let cases = [
        (home.path("absent.wav"), "No such file"),
        (home.path("run"), "a folder"),
        (home.write("empty.wav", ""), "empty"),
        (home.write("notes.wav", "just some text"), "not audio"),
        ("/dev/zero".into(), "not a regular file"),
    ];
    for (path, cause) in cases {
        assert_has(daemon.transcribe(&path).failed("audio_error"), cause);
    }
    assert_eq!(
        home.sttctl(&["transcribe", "notes.wav"]).status.code(),
        Some(1)
    );
}

#[test]
fn silence_noise_and_a_bumped_key_are_no_speech_but_a_lone_yes_is_heard() {
    let _cores = heavy();
    let home = Home::with_whisper();
    let mut daemon = home.start(NULL);
    for effects in [
        "trim 0 3",
        "trim 0 0.02",
        "synth 4 pinknoise vol 0.3",
        "synth 3 sine 50 vol 0.5",
        "synth 0.03 whitenoise pad 0.2 0.2",
        "synth 3 pluck 220",
    ] {
        stdout(
            home.command("sox")
                .args(["-R", "-n", "-r", "16000", "-b", "16", "noise.wav"])
                .args(effects.split(' ')),
        );
        let turn = daemon.transcribe(&home.path("noise.wav"));
        turn.failed("no_speech");
        assert!(turn.all("transcript").is_empty());
    }
    assert_eq!(words(daemon.transcribe(&fixture("yes")).worked()), "yes");
}

#[test]
fn speech_longer_than_the_window_arrives_whole() {
    let _cores = heavy();
    let home = Home::with_whisper();
    let mut daemon = home.start(NULL);
    stdout(
        home.command("sox")
            .args([
                fixture("passage"),
                sample(),
                fixture("passage"),
                fixture("yes"),
                fixture("passage"),
            ])
            .arg("long.wav"),
    );
    let heard = words(daemon.transcribe(&home.path("long.wav")).worked());
    for word in [
        "morning", "river", "bridge", "market", "apples", "garden", "letter", "evening",
    ] {
        assert_eq!(heard.matches(word).count(), 3, "{word}: {heard}");
    }
}

#[test]
fn the_language_can_be_detected_and_the_vocabulary_hinted() {
    let _cores = heavy();
    let home = Home::with_whisper();
    let mut daemon = home.start(&format!("{NULL}stt.language = 'Auto'"));
    stdout(home.command("espeak-ng").args([
        "-v",
        "de",
        "-s",
        "140",
        "-w",
        "de.wav",
        "Guten Morgen, ich möchte heute mit dem Zug nach Berlin fahren.",
    ]));
    assert_eq!(
        daemon
            .transcribe(&home.path("de.wav"))
            .field("transcript", "language"),
        json!(["de"])
    );
    let plain = daemon.transcribe(&fixture("name"));
    assert!(
        plain.field("transcript", "language") == json!(["en"])
            && !plain.worked().contains("Kathryn")
    );
    home.configure(&format!("{NULL}stt.vocabulary = ['Kathryn', 'Waybar']"));
    daemon.cmd("reload");
    assert_has(
        &daemon.transcribe(&fixture("name")).result["result"],
        "Kathryn",
    );
}

#[test]
fn whisper_cpp_hears_with_a_model_that_our_kernels_do_not_take() {
    let _cores = heavy();
    let home = Home::with_whisper_cpp();
    let mut daemon = home.start(NULL);
    assert_is_the_sample(daemon.transcribe(&sample()).worked());
    assert!(
        daemon
            .home
            .ctl(&["status"])
            .contains("threads of whisper.cpp")
    );
}

#[test]
fn a_missing_or_broken_model_says_what_to_do_and_a_good_one_is_picked_up() {
    let _cores = heavy();
    let home = Home::new();
    let mut daemon = home.start(NULL);
    let whole = std::fs::read(model("base.bin")).unwrap();
    let file = ".local/share/stt-assistant/models/base.bin";
    assert_has(
        daemon.transcribe(&sample()).failed("stt_error"),
        "sttctl model pull base",
    );
    for length in [
        0,
        30,
        100_000,
        594_000,
        600_000,
        whole.len() / 2,
        whole.len() - 1,
    ] {
        home.write(file, &whole[..length]);
        assert_has(
            daemon.transcribe(&sample()).failed("stt_error"),
            "not a whole ggml Whisper model",
        );
    }
    home.write(file, &whole);
    assert_is_the_sample(daemon.transcribe(&sample()).worked());
}
