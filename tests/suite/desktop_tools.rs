//! The desktop tools on real services, driven by phrases with no LLM.

use std::path::PathBuf;
use std::process::Stdio;

use rustix::process::Signal;

use crate::support::desktop::{self, Logind, script};
use crate::support::home::NULL;
use crate::support::llm::call;
use crate::support::sound::{Room, ffmpeg};
use crate::support::*;

#[test]
fn a_tool_without_its_back_end_says_why_and_is_not_offered() {
    let (llm, mut daemon) = Llm::with_daemon("");
    let listed = daemon.home.ctl(&["tools"]);
    for reason in [
        "neither PipeWire nor PulseAudio",
        "no session bus",
        "no system bus",
        "no graphical session",
        "no application",
    ] {
        assert!(listed.contains(reason), "{listed}");
    }
    llm.will([says("No.")]);
    daemon.run("sing");
    let offered = llm.request(0)["tools"].to_string();
    assert!(
        offered.contains("timer_set")
            && !["volume_set", "power", "media_status", "phrase_teach"]
                .iter()
                .any(|tool| offered.contains(tool))
    );
    assert_has(
        daemon.run("volume thirty").failed("tool_error"),
        "neither PipeWire nor PulseAudio",
    );
    daemon.ask(json!({ "cmd": "run", "text": "volume thirty", "dry_run": true }));
    assert_eq!(
        daemon.turn().field("tool_call", "args"),
        json!([{ "percent": 30 }])
    );
}

fn exercise_volume(daemon: &mut Daemon) {
    assert_fields(
        &daemon.run("Volume thirty.").result,
        json!({ "ok": true, "result": "The volume is 30 percent.", "route": "phrase", "side_effect": "mutating" }),
    );
    assert_eq!(
        daemon.run("turn it up by ninety").worked(),
        "The volume is 100 percent."
    );
    assert_eq!(
        daemon.run("undo that").worked(),
        "Undone. The volume is 30 percent."
    );
    daemon.run("mute").worked();
    assert_fields(
        &daemon.run("Is it muted?").result,
        json!({ "result": "The sound is muted, with the volume at 30 percent.", "side_effect": "read_only" }),
    );
    assert_eq!(daemon.run("louder").worked(), "The volume is 40 percent.");
}

#[test]
fn volume_on_pulseaudio() {
    let mut daemon = Daemon::start(NULL);
    let room = Room::new(&daemon.home);
    exercise_volume(&mut daemon);
    assert!(room.pactl(&["get-sink-volume", "room"]).contains(" 40%"));
}

#[test]
fn volume_on_pipewire_without_its_pulse_server() {
    let mut daemon = Daemon::start(NULL);
    let _servers = sound::pipewire(&daemon.home);
    exercise_volume(&mut daemon);
    assert_eq!(
        stdout(
            daemon
                .home
                .command("wpctl")
                .args(["get-volume", "@DEFAULT_AUDIO_SINK@"])
        ),
        "Volume: 0.40\n"
    );
}

#[test]
fn media_goes_to_the_player_that_is_playing() {
    let mut daemon = Daemon::start(NULL);
    let home = daemon.home.clone();
    let _bus = desktop::bus(&home, "bus");
    assert_has(
        daemon.run("pause").failed("tool_error"),
        "No media player is running.",
    );
    let track = |title: &str| {
        ffmpeg(
            &home,
            &sample(),
            &format!("-af apad=pad_dur=600 -metadata title={title} -metadata artist=Espeak"),
            &format!("{title}.flac"),
        )
    };
    let mpv = |arguments: &[&str]| {
        Process::spawn(
            home.command("mpv")
                .args(["--ao=null", "--no-video", "--no-terminal"])
                .args(arguments)
                .stdout(Stdio::null()),
        )
    };
    let wait_for = |daemon: &mut Daemon, answer: &str| {
        wait_until(answer, || daemon.run("what's playing").text() == answer)
    };
    ["Idle", "First", "Second"]
        .map(track)
        .iter()
        .for_each(|file| assert!(file.exists()));

    let _paused = mpv(&["--pause", "Idle.flac"]);
    wait_for(&mut daemon, "Idle by Espeak is paused in mpv.");
    let _playing = mpv(&["First.flac", "Second.flac"]);
    wait_for(&mut daemon, "First by Espeak is playing in mpv.");
    daemon.run("next song").worked();
    wait_for(&mut daemon, "Second by Espeak is playing in mpv.");
    daemon.run("pause the music").worked();
    wait_for(&mut daemon, "Second by Espeak is paused in mpv.");
    daemon.run("resume").worked();
    wait_for(&mut daemon, "Second by Espeak is playing in mpv.");
}

fn install(home: &Home, id: &str, fields: &str) -> PathBuf {
    home.write(
        &format!("share/applications/{id}.desktop"),
        format!("[Desktop Entry]\nType=Application\n{fields}"),
    )
}

#[track_caller]
fn assert_opens(daemon: &mut Daemon, said: &str, name: &str) {
    let started = format!("Started {name}.");
    assert_eq!(daemon.run(&format!("Open {said}.")).worked(), started);
}

#[test]
fn an_app_is_found_by_its_spoken_name_and_outlives_the_daemon() {
    let mut daemon = Daemon::start(NULL);
    let home = daemon.home.clone();
    script(&home, "fox", "echo $$ \"$@\" >> started; exec sleep 30");
    let entry = |id, fields| install(&home, id, fields);
    entry(
        "org.example.fox",
        "Name=Ice Fox\nGenericName=Web Browser\nExec=fox \"new window\" %U",
    );
    entry("broken", "Name=Broken\nExec=false");
    entry("hidden", "Name=Hidden\nExec=fox\nNoDisplay=true");
    for said in ["Open Icefox.", "launch the browser", "start ice fax"] {
        assert_eq!(daemon.run(said).worked(), "Started Ice Fox.");
    }
    assert_has(
        daemon.run("open broken").failed("tool_error"),
        "failed to start",
    );
    assert_has(
        daemon.run("launch hidden").failed("tool_error"),
        "No installed application",
    );
    assert_has(
        daemon.run("undo").failed("tool_error"),
        "app open, cannot be undone",
    );
    daemon.stop();
    wait_until("all have started", || {
        home.read("started").lines().count() == 3
    });
    for line in home.read("started").lines() {
        let pid = line.strip_suffix(" new window").unwrap().parse().unwrap();
        assert!(is_running(pid));
        signal(pid, Signal::KILL);
    }
}

#[test]
fn a_kind_of_app_is_the_one_that_the_user_chose() {
    let home = Home::new();
    home.set("XDG_CURRENT_DESKTOP", "ubuntu:GNOME");
    home.set("XDG_CONFIG_DIRS", home.path("etc"));
    let app = |id, fields: &str| install(&home, id, &format!("Exec=true\n{fields}"));
    app("sqlite", "Name=DB Browser for SQLite");
    app("org.gnome.Terminal", "Name=Terminal");
    app("userapp-one", "Name=Chosen\nNoDisplay=true");
    install(&home, "gone", "Name=Gone\nExec=no-such-program");
    let mut daemon = home.start(NULL);
    assert_has(
        daemon.run("launch the browser").failed("tool_error"),
        "No installed application",
    );
    app("fox", "Name=Ice Fox\nCategories=Network;WebBrowser;");
    app("lion", "Name=Sea Lion Deluxe\nCategories=WebBrowser;");
    assert_opens(&mut daemon, "the browser", "Ice Fox");
    assert_opens(&mut daemon, "the terminal", "Terminal");

    // Each of these lists takes precedence over those before it.
    for (list, id, name) in [
        (
            "share/applications/mimeapps.list",
            "lion",
            "Sea Lion Deluxe",
        ),
        ("share/applications/gnome-mimeapps.list", "fox", "Ice Fox"),
        ("etc/mimeapps.list", "lion", "Sea Lion Deluxe"),
        (".config/mimeapps.list", "userapp-one", "Chosen"),
    ] {
        let choice = format!("x-scheme-handler/http=absent.desktop;gone.desktop;{id}.desktop;");
        let added = "[Added Associations]\nx-scheme-handler/http=sqlite.desktop";
        home.write(list, format!("{added}\n[Default Applications]\n{choice}"));
        assert_opens(&mut daemon, "the browser", name);
    }
    for (kind, mime_type) in [
        ("the default browser", "x-scheme-handler/https"),
        ("the file manager", "inode/directory"),
        ("my e-mail", "x-scheme-handler/mailto"),
        ("a text editor", "text/plain"),
        ("the calendar", "text/calendar"),
        ("the music player", "audio/mpeg"),
        ("the video player", "video/mp4"),
        ("the image viewer", "image/png"),
        ("the PDF reader", "application/pdf"),
    ] {
        let list = format!("[Default Applications]\n{mime_type}=userapp-one.desktop");
        home.write(".config/gnome-mimeapps.list", list);
        assert_opens(&mut daemon, kind, "Chosen");
    }
    home.write(
        ".config/xdg-terminals.list",
        "# mine\nuserapp-one.desktop:new",
    );
    assert_opens(&mut daemon, "a terminal", "Chosen");
    assert_opens(&mut daemon, "GNOME Terminal", "Terminal");
    assert_opens(
        &mut daemon,
        "DB Browser for SQLite",
        "DB Browser for SQLite",
    );
}

#[test]
fn a_keyword_finds_an_app_but_yields_to_names_and_to_other_commands() {
    let home = Home::new();
    home.set("XDG_CURRENT_DESKTOP", "KDE");
    let app = |id, fields: &str| install(&home, id, &format!("Exec=true\n{fields}"));
    app("code", "Name=Visual Studio Code\nKeywords=vscode;");
    app("codium", "Name=VSCodium\nKeywords=vscodium;vscode;");
    app("clocks", "Name=Clocks\nKeywords=timer;a\\;b;studio;");
    app("a", "Name=A Settings\nOnlyShowIn=GNOME;");
    app("b", "Name=System Settings\nOnlyShowIn=KDE;");
    let mut daemon = home.start(NULL);
    assert_opens(&mut daemon, "VS Code", "Visual Studio Code");
    assert_opens(&mut daemon, "studio", "Visual Studio Code");
    assert_opens(&mut daemon, "settings", "System Settings");
    assert_opens(&mut daemon, "clocks", "Clocks");
    assert_eq!(daemon.run("start a timer").text(), "For how long?");
    daemon.cmd("cancel");
    assert_eq!(daemon.run("launch timer").worked(), "Started Clocks.");
}

#[test]
fn an_entry_starts_with_the_arguments_that_gio_gives_it() {
    let mut daemon = Daemon::start(NULL);
    let home = daemon.home.clone();
    script(&home, "record", "printf '[%s]' \"$@\" > new; mv new given");
    let given = || {
        wait_until("it has run", || home.path("given").exists());
        let arguments = home.read("given");
        std::fs::remove_file(home.path("given")).unwrap();
        arguments
    };
    let commands = [
        r#"sh -c 'record "a b" $((1 + 2))'"#,
        r#"sh -c "record \\"a b\\" \\$0 %U" zero"#,
        r"env NAME=value record a\\ b '' 100%% --url=%u %F",
        "record %i %c %d @@u %U @@",
    ];
    for (command, name) in commands.into_iter().zip(["Ant", "Bee", "Cat", "Dog"]) {
        let fields = format!("Name={name} App\nIcon=an icon\nExec={command}");
        let entry = install(&home, name, &fields);
        stdout(home.command("gio").arg("launch").arg(entry));
        let expected = given();
        daemon.run(&format!("open {name}")).worked();
        assert_eq!(given(), expected, "{command}");
    }
}

#[test]
fn an_app_for_the_terminal_runs_in_the_users_terminal() {
    let mut daemon = Daemon::start(NULL);
    let home = daemon.home.clone();
    script(&home, "gnome-terminal", "echo \"$@\" > given");
    install(&home, "mine", "Name=Mine\nExec=gnome-terminal");
    install(&home, "top", "Name=Top\nExec=top -d 1\nTerminal=true");
    home.write(".config/xdg-terminals.list", "mine.desktop");
    assert_opens(&mut daemon, "top", "Top");
    home.wait_for_text("given", "-- top -d 1\n");
}

#[test]
fn the_clock_names_the_place_that_was_asked_for() {
    let turn = Daemon::start(NULL).run("What time is it in San Francisco?");
    assert!(turn.worked().ends_with(" in San Francisco."), "{turn:?}");
    let zone = &turn.all("tool_result")[0]["structured"]["zone"];
    assert_eq!(zone, "America/Los_Angeles");
}

#[test]
fn only_web_addresses_open_and_a_model_must_ask() {
    let (llm, mut daemon) = Llm::with_daemon("");
    script(&daemon.home, "xdg-open", "echo \"$@\" >> opened");
    daemon.run("open example.org").worked();
    llm.will([
        call("url_open", json!({ "url": "file:///etc/passwd" })),
        call("url_open", json!({ "url": "https://example.org/2" })),
    ]);
    daemon.begin("surprise me");
    assert_eq!(daemon.question()["args"]["url"], "https://example.org/2");
    wait_until("the page has opened", || {
        daemon.home.read("opened") == "https://example.org/\n"
    });
}

#[test]
fn a_search_stays_one_value_of_the_address_and_a_model_must_ask() {
    let (llm, mut daemon) =
        Llm::with_daemon("tools.search_url = 'https://find.example/?q={query}&l=1'");
    script(&daemon.home, "xdg-open", "echo \"$@\" >> opened");
    assert_eq!(
        daemon.run("Search the web for R&D in Köln.").worked(),
        "Sent a search for \"R&D in Köln\" to the browser."
    );
    daemon.home.wait_for_text(
        "opened",
        "https://find.example/?q=R%26D%20in%20K%C3%B6ln&l=1\n",
    );
    llm.will([call("web_search", json!({ "query": "secrets" }))]);
    daemon.begin("surprise me");
    assert_eq!(daemon.question()["tool"], "web_search");
    for unfit in ["https://find.example/", "file:///{query}"] {
        daemon
            .home
            .configure(&format!("{NULL}tools.search_url = '{unfit}'"));
        let refusal = daemon.request(json!({ "cmd": "reload" }));
        assert_has(&refusal["error"]["message"], "tools.search_url must be");
    }
}

#[test]
fn folders_open_by_their_purpose_or_their_name_and_files_never() {
    let mut daemon = Daemon::start(NULL);
    let home = daemon.home.clone();
    script(&home, "xdg-open", "echo \"$@\" >> opened");
    home.write(
        ".config/user-dirs.dirs",
        "XDG_DOWNLOAD_DIR=\"$HOME/Mes fichiers/Reçus\"\nXDG_MUSIC_DIR=\"$HOME/\"\nXDG_VIDEOS_DIR=\"$HOME/trap\"",
    );
    for file in [
        "Mes fichiers/Reçus/a",
        "Documents/a",
        "tax-returns/a",
        "trap",
    ] {
        home.write(file, "");
    }
    for (said, reply, folder) in [
        (
            "open my downloads",
            "Opening the folder Reçus.",
            "Mes fichiers/Reçus",
        ),
        (
            "show me the documents folder",
            "Opening the folder Documents.",
            "Documents",
        ),
        (
            "open the tax returns folder",
            "Opening the folder tax-returns.",
            "tax-returns",
        ),
        ("open my home folder", "Opening your home folder.", ""),
    ] {
        assert_eq!(daemon.run(said).worked(), reply);
        home.wait_for_text("opened", &format!("{}\n", home.path(folder).display()));
    }
    for name in ["trap", "videos", "music", "config"] {
        let turn = daemon.run(&format!("open the {name} folder"));
        assert_has(turn.failed("tool_error"), "no folder called");
    }
    assert_eq!(home.read("opened").lines().count(), 4);
}

#[test]
fn the_last_notes_are_read_without_their_dates_and_a_model_must_ask() {
    let (llm, mut daemon) = Llm::with_daemon("");
    assert_eq!(
        daemon.run("read my notes").worked(),
        "You have no notes yet."
    );
    daemon
        .home
        .write("notes.md", "oldest\n* by hand?\n\n# Heading\n---\n");
    for text in ["buy milk", "call Kim"] {
        daemon.run(&format!("take a note: {text}")).worked();
    }
    assert_eq!(
        daemon.run("read my notes").worked(),
        "Your last 3 notes, newest first: Call Kim. Buy milk. By hand?"
    );
    assert_eq!(
        daemon.run("what was my last note").worked(),
        "Your last note: Call Kim."
    );
    llm.will([call("note_read", json!({}))]);
    daemon.begin("surprise me");
    assert_eq!(daemon.question()["tool"], "note_read");
}

#[test]
fn brightness_lock_and_power_go_through_logind_and_power_always_asks() {
    let home = Home::new();
    let logind = Logind::new(&home);
    home.write("backlight/panel/max_brightness", "200\n");
    home.write("backlight/panel/brightness", "77\n");
    let mut daemon = home.start(&format!(
        "{NULL}tools.backlight = '~/backlight/panel'\ntools.auto_approve = true\ntools.policy.power = 'allow'"
    ));
    for (said, level) in [
        ("brightness fifty", "100"),
        ("dim the screen", "80"),
        ("undo", "100"),
        ("undo", "77"),
        ("brightness zero", "1"),
    ] {
        daemon.run(said).worked();
        assert_eq!(home.read("backlight/panel/brightness"), level);
    }
    daemon.run("lock the screen").worked();
    for said in ["suspend", "shut down"] {
        daemon.begin(said);
        daemon.question();
        assert!(logind.calls().len() <= 2);
        home.ctl(&["approve", "--session"]);
        let turn = daemon.turn();
        assert_eq!(turn.result["ok"], said == "suspend", "{turn:?}");
    }
    assert_eq!(logind.calls(), ["Lock", "Suspend"]);
}

fn exercise_clipboard(daemon: &mut Daemon, llm: &Llm, paste: &[&str]) {
    assert_eq!(
        daemon.run("what's on the clipboard").worked(),
        "The clipboard holds no text."
    );
    let text = "--naïve 日本語 🙂\nsecond line";
    llm.will([
        call("clipboard_write", json!({ "text": text })),
        call("clipboard_read", json!({})),
        says("Ok."),
    ]);
    daemon.begin("juggle");
    assert_eq!(daemon.question()["tool"], "clipboard_read");
    daemon.cmd("approve");
    assert_has(&daemon.turn().field("tool_result", "output")[0], text);
    assert_eq!(stdout(daemon.home.command("env").args(paste)), text);
}

#[test]
fn the_clipboard_on_x11() {
    let llm = Llm::new();
    let home = Home::new();
    let _display = desktop::x11(&home);
    exercise_clipboard(
        &mut llm.daemon(&home, ""),
        &llm,
        &["xclip", "-selection", "clipboard", "-out"],
    );
}

#[test]
fn the_clipboard_on_a_compositor_that_started_later() {
    let (llm, mut daemon) = Llm::with_daemon("");
    let _display = desktop::sway(&daemon.home, "");
    exercise_clipboard(
        &mut daemon,
        &llm,
        &["WAYLAND_DISPLAY=wayland-1", "wl-paste", "--no-newline"],
    );
}

#[test]
fn the_system_describes_itself_in_a_sentence() {
    let mut daemon = Daemon::start(NULL);
    let turn = daemon.run("system status");
    assert!(turn.worked().starts_with("The ") && turn.text().contains("percent full"));
    let has_battery = !turn.all("tool_result")[0]["structured"]["battery_percent"].is_null();
    let of_battery = if has_battery {
        "The battery is at "
    } else {
        "This computer has no battery."
    };
    for (said, start) in [
        ("how's the battery", of_battery),
        ("how much RAM am I using", "The memory is "),
        ("how full is the disk", "The disk has "),
        ("CPU usage", "The load is "),
    ] {
        let turn = daemon.run(said);
        assert!(
            turn.worked().starts_with(start) && !turn.text().contains(','),
            "{turn:?}"
        );
    }
}

#[test]
fn under_systemd_a_program_gets_the_managers_whole_environment_but_no_key() {
    let home = Home::new();
    home.set("INVOCATION_ID", "1");
    home.write("run/systemd/private", "");
    home.write(
        "environment",
        "KDE_SESSION_VERSION=6\nGREETING=$'it\\'s me'\nSTT_LLM_API_KEY=hidden\n",
    );
    script(&home, "systemctl", "cat environment");
    script(&home, "systemd-run", "shift 5; exec \"$@\"");
    script(
        &home,
        "xdg-open",
        "echo $KDE_SESSION_VERSION $GREETING $STT_LLM_API_KEY > opened",
    );
    home.start(NULL).run("open example.org").worked();
    home.wait_for_text("opened", "6 it's me\n");
}
