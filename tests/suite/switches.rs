//! The microphone, the output device and named players, on real sound servers.

use std::process::Stdio;

use rustix::process::Signal;

use crate::support::home::NULL;
use crate::support::sound::{Room, ffmpeg, spoken};
use crate::support::*;

fn is_muted(room: &Room) -> bool {
    room.pactl(&["get-source-mute", "mic"]).contains("yes")
}

/// Another program that records the microphone, as a call does.
struct Call {
    _recorder: Process,
}

impl Call {
    fn join(home: &Home, room: &Room) -> Self {
        let heard = std::fs::File::create(home.path("call.raw")).unwrap();
        let mut command = home.command("parec");
        command.args(["-d", "mic", "--latency-msec=50", "--client-name=call"]);
        let _recorder = Process::spawn(command.stdout(heard));
        wait_until("the call records", || Self::is_muted(room).is_some());
        Self { _recorder }
    }

    fn is_muted(room: &Room) -> Option<bool> {
        let listed = room.pactl(&["list", "source-outputs"]);
        let own = listed
            .split("Source Output #")
            .find(|stream| stream.contains("name = \"call\""))?;
        Some(own.contains("Mute: yes"))
    }

    fn has_heard_anything(home: &Home) -> bool {
        let recorded = std::fs::read(home.path("call.raw")).unwrap();
        assert!(!recorded.is_empty());
        recorded.iter().any(|byte| *byte != 0)
    }
}

fn hold_key(room: &Room, daemon: &mut Daemon) {
    room.press(daemon, json!({ "cmd": "start" }));
    wait_until("the key has opened it", || !is_muted(room));
    assert_eq!(Call::is_muted(room), Some(true));
}

fn wait_until_closed(room: &Room) {
    wait_until("it is closed again", || {
        is_muted(room) && Call::is_muted(room) == Some(false)
    });
}

fn say(room: &Room, daemon: &mut Daemon, text: &str) -> Turn {
    let clip = spoken(&daemon.home, text);
    hold_key(room, daemon);
    room.play(&clip);
    daemon.cmd("stop");
    daemon.turn()
}

fn exercise_the_talk_key(home: &Home, room: &Room) {
    let mut daemon = home.start(NULL);
    daemon.wait_for_health("stt", "ok");
    assert!(
        daemon
            .run("mute my mic")
            .worked()
            .contains("hold the talk key")
    );
    assert!(is_muted(room));
    let _call = Call::join(home, room);

    assert!(
        say(room, &mut daemon, "What time is it?")
            .worked()
            .starts_with("It is")
    );
    wait_until_closed(room);

    hold_key(room, &mut daemon);
    daemon.cmd("cancel");
    wait_until_closed(room);

    hold_key(room, &mut daemon);
    signal(daemon.pid(), Signal::KILL);
    drop(daemon);
    let mut daemon = home.start(NULL);
    wait_until_closed(room);
    assert!(!Call::has_heard_anything(home));

    daemon.wait_for_health("stt", "ok");
    assert_eq!(
        say(room, &mut daemon, "Turn the microphone back on.").worked(),
        "The microphone is on."
    );
    daemon.stop();
    assert!(!is_muted(room));
    room.play(&spoken(home, "Hello."));
    wait_until("the call hears again", || Call::has_heard_anything(home));
}

#[test]
fn the_talk_key_opens_a_muted_microphone_for_the_assistant_alone_on_pulseaudio() {
    let _cores = heavy();
    let home = Home::with_whisper();
    exercise_the_talk_key(&home, &Room::new(&home));
}

#[test]
fn the_talk_key_opens_a_muted_microphone_for_the_assistant_alone_on_pipewire() {
    let _cores = heavy();
    let home = Home::with_whisper();
    let room = Room::on_pipewire(&home);
    room.pactl(&[
        "load-module",
        "module-remap-source",
        "source_name=mic",
        "master=room.monitor",
    ]);
    wait_until("it is the default", || {
        let _ = home
            .command("pactl")
            .args(["set-default-source", "mic"])
            .output();
        room.pactl(&["get-default-source"]) == "mic\n"
    });
    exercise_the_talk_key(&home, &room);
}

#[test]
fn the_talk_key_leaves_alone_what_the_user_did_elsewhere() {
    let home = Home::with_whisper();
    let room = Room::new(&home);
    let mut daemon = home.start(NULL);
    let tap = |daemon: &mut Daemon| {
        room.press(daemon, json!({ "cmd": "start" }));
        let was_muted = is_muted(&room);
        daemon.cmd("cancel");
        daemon.turn();
        was_muted
    };
    daemon.run("mute the microphone").worked();
    assert_eq!(daemon.run("undo").worked(), "Undone. The microphone is on.");
    room.pactl(&["set-source-mute", "mic", "1"]);
    assert!(tap(&mut daemon));

    daemon.run("mute the microphone").worked();
    room.pactl(&["set-source-mute", "mic", "0"]);
    assert!(!tap(&mut daemon));
    daemon.stop();
    assert!(!is_muted(&room));
}

#[test]
fn a_call_that_ends_while_the_key_is_held_does_not_come_back_muted() {
    let home = Home::with_whisper();
    let room = Room::new(&home);
    room.pactl(&["load-module", "module-stream-restore"]);
    let mut daemon = home.start(NULL);
    daemon.run("mute the microphone").worked();
    let call = Call::join(&home, &room);
    hold_key(&room, &mut daemon);
    drop(call);
    wait_until("it has ended", || Call::is_muted(&room).is_none());
    daemon.cmd("cancel");
    daemon.turn();
    daemon.run("unmute the microphone").worked();
    wait_until("the daemon watches for it", || {
        room.pactl(&["list", "short", "clients"])
            .matches("pactl")
            .count()
            == 2
    });
    let _call = Call::join(&home, &room);
    wait_until("it is heard", || Call::is_muted(&room) == Some(false));
}

#[test]
fn a_microphone_that_a_released_daemon_left_open_is_closed() {
    let home = Home::new();
    let room = Room::new(&home);
    let _call = Call::join(&home, &room);
    let streams = room.pactl(&["list", "short", "source-outputs"]);
    let call = streams.lines().last().unwrap().split('\t').next().unwrap();
    room.pactl(&["set-source-output-mute", call, "1"]);
    let left = std::fs::read(repository("tests/fixtures/released/format-1/muted.json")).unwrap();
    home.write(".local/state/stt-assistant/muted.json", left);
    let _daemon = home.start(NULL);
    wait_until_closed(&room);
}

/// `is_playing_on` takes a device's name.
fn exercise_outputs(daemon: &mut Daemon, is_playing_on: impl Fn(&str) -> bool) {
    wait_until("it plays", || is_playing_on("room"));
    for (said, reply, device) in [
        (
            "switch to headphones",
            "The sound now goes to Büro-Headset.",
            "cans",
        ),
        (
            "use my headset",
            "The sound goes to Büro-Headset already.",
            "cans",
        ),
        (
            "undo",
            "Undone. The sound goes to Büro-Headset already.",
            "cans",
        ),
        ("undo", "Undone. The sound now goes to ", "room"),
        (
            "switch the sound to the buro",
            "The sound now goes to Büro-Headset.",
            "cans",
        ),
    ] {
        let turn = daemon.run(said);
        assert!(turn.worked().starts_with(reply), "{turn:?}");
        wait_until(said, || is_playing_on(device));
    }
    let turn = daemon.run("send the audio to HDMI");
    assert_has(
        turn.failed("tool_error"),
        "I find no HDMI output. There are ",
    );
    assert_has(turn.failed("tool_error"), "Büro-Headset");
}

fn exercise_outputs_with_pactl(home: &Home, room: &Room) {
    let described = "sink_properties=device.description=Büro-Headset";
    room.pactl(&[
        "load-module",
        "module-null-sink",
        "sink_name=cans",
        described,
    ]);
    room.pactl(&["set-default-sink", "room"]);
    // A stream that names its device does not follow the default by itself.
    let _music = Process::spawn(home.command("pacat").args(["-d", "room", "/dev/zero"]));
    exercise_outputs(&mut home.start(NULL), |device| {
        let column = |line: &str, at| line.split('\t').nth(at).map(str::to_owned);
        let sinks = room.pactl(&["list", "short", "sinks"]);
        let sink = sinks
            .lines()
            .find(|sink| column(sink, 1).unwrap() == device)
            .unwrap();
        column(&room.pactl(&["list", "short", "sink-inputs"]), 1) == column(sink, 0)
    });
}

#[test]
fn playing_sound_follows_the_output_on_pulseaudio() {
    let home = Home::new();
    exercise_outputs_with_pactl(&home, &Room::new(&home));
}

#[test]
fn playing_sound_follows_the_output_on_pipewire() {
    let home = Home::new();
    exercise_outputs_with_pactl(&home, &Room::on_pipewire(&home));
}

#[test]
fn the_switches_work_on_pipewire_without_its_pulse_server() {
    let home = Home::with_whisper();
    let device = |fields| {
        let common = "factory.name = support.null-audio-sink, audio.position = [ FL FR ]";
        format!("{{ factory = adapter, args = {{ {common}, {fields} }} }}")
    };
    let cans =
        device("node.name = cans, node.description = Büro-Headset, media.class = Audio/Sink");
    let mic = device("node.name = mic, media.class = Audio/Source/Virtual");
    home.write(
        ".config/pipewire/pipewire.conf.d/with.conf",
        format!("context.objects = [ {cans} {mic} ]"),
    );
    home.write("alsa.conf", "pcm.default { type null }");
    let _servers = sound::pipewire(&home);
    let run = |program, arguments: &[&str]| stdout(home.command(program).args(arguments));
    let mut daemon = home.start(NULL);
    daemon.run("switch the sound to the room").worked();
    let clip = ffmpeg(&home, &sample(), "-af apad=pad_dur=120", "long.flac");
    let _music = Process::spawn(home.command("pw-play").args(["--target", "room"]).arg(clip));
    exercise_outputs(&mut daemon, |device| {
        run("pw-link", &["-l"]).contains(&format!("|-> {device}:"))
    });

    let is_muted = |node: &str| run("wpctl", &["get-volume", node]).contains("MUTED");
    let microphone = "@DEFAULT_AUDIO_SOURCE@";
    let _call = Process::spawn(home.command("pw-record").arg("call.wav"));
    wait_until("the call records", || {
        run("pw-link", &["-l"]).contains("|-> pw-record:")
    });
    let listed = run("pw-cli", &["info", "pw-record"]);
    let call = listed.split_whitespace().nth(1).unwrap();
    daemon.run("mute the microphone").worked();
    assert!(is_muted(microphone));
    daemon.cmd("start");
    wait_until("the key has opened it", || !is_muted(microphone));
    assert!(is_muted(call));
    daemon.stop();
    assert!(is_muted(microphone) && !is_muted(call));
}

#[test]
fn a_named_player_is_the_only_one_touched_and_a_seek_is_read_back() {
    let mut daemon = Daemon::start(NULL);
    let home = daemon.home.clone();
    let _bus = desktop::bus(&home, "bus");
    let track = ffmpeg(
        &home,
        &sample(),
        "-af apad=pad_dur=600 -metadata title=Long",
        "long.flac",
    );
    let mut mpv = home.command("mpv");
    mpv.args(["--ao=null", "--no-video", "--no-terminal"])
        .arg(track);
    let _mpv = Process::spawn(mpv.stdout(Stdio::null()));
    let wait_for = |daemon: &mut Daemon, answer: &str| {
        wait_until(answer, || {
            daemon.run("what's playing in mpv").text() == answer
        })
    };
    wait_for(&mut daemon, "Long is playing in mpv.");
    for said in [
        "pause Spotify",
        "next song on Spotify",
        "skip ten seconds in Spotify",
    ] {
        assert_has(
            daemon.run(said).failed("tool_error"),
            "Spotify is not running.",
        );
    }
    assert_eq!(
        daemon.run("what's playing on Spotify").worked(),
        "Spotify is not running."
    );
    assert!(
        daemon
            .run("fast forward two minutes")
            .worked()
            .starts_with("Went forward ")
    );
    assert_eq!(daemon.run("pause mpv").worked(), "Paused mpv.");
    wait_for(&mut daemon, "Long is paused in mpv.");
    for (said, reply, position) in [
        ("go back an hour", "Went back to the start in mpv.", 0),
        (
            "skip ahead 90 seconds",
            "Went forward 1 minute 30 seconds in mpv.",
            90,
        ),
        (
            "rewind ten seconds in mpv",
            "Went back 10 seconds in mpv.",
            80,
        ),
        ("undo", "Undone. Went forward 10 seconds in mpv.", 90),
    ] {
        let turn = daemon.run(said);
        assert_eq!(turn.worked(), reply);
        // Each seek is off by what mpv has in its sound buffer.
        let now = turn.all("tool_result")[0]["structured"]["position"].as_u64();
        assert!(now.unwrap().abs_diff(position) <= 2, "{turn:?}");
    }
    assert_eq!(
        daemon.run("skip ahead an hour").worked(),
        "That went past the end of the track in mpv."
    );
}
