//! Windows, workspaces, keys and the screen, on real window managers and notification servers.

use std::io::{Read, Write};
use std::os::unix::net::UnixListener;
use std::process::Stdio;
use std::sync::{Arc, Mutex};

use crate::support::desktop::{self, xdotool};
use crate::support::home::NULL;
use crate::support::llm::call;
use crate::support::*;

/// Writes all that it gets to the file that it is given.
const RECORDER: &str = r#"stty raw -echo; exec cat >"$0""#;

#[track_caller]
fn converse(daemon: &mut Daemon, exchanges: &[(&str, &str)]) {
    for (command, reply) in exchanges {
        assert_eq!(daemon.run(command).worked(), *reply, "{command}");
    }
}

#[track_caller]
fn refused(daemon: &mut Daemon, command: &str, why: &str) {
    assert_has(daemon.run(command).failed("tool_error"), why);
}

fn start(home: &Home, argv: &[&str]) -> Process {
    let mut command = home.command(argv[0]);
    Process::spawn(
        command
            .args(&argv[1..])
            // openbox and swaync have their themes there.
            .env("XDG_DATA_DIRS", "/usr/share")
            .stdout(Stdio::null())
            .stderr(Stdio::null()),
    )
}

fn install(home: &Home, id: &str, name: &str, category: &str) {
    let entry = format!(
        "[Desktop Entry]\nType=Application\nName={name}\nExec=true\nCategories={category};\n"
    );
    home.write(&format!("share/applications/{id}.desktop"), entry);
}

#[track_caller]
fn assert_gets(home: &Home, file: &str, text: &str) {
    home.wait_for_text(file, text);
    assert_eq!(home.read(file), text);
}

/// The daemon is told of neither its display nor its socket.
fn sway(home: &Home) -> [Process; 2] {
    let config = "workspace_auto_back_and_forth yes\nexec echo $SWAYSOCK >swaysock";
    let sway = desktop::sway(home, config);
    home.set("WAYLAND_DISPLAY", "wayland-1");
    home.wait_for_text("swaysock", ".sock");
    home.set("SWAYSOCK", home.read("swaysock").trim());
    [sway, desktop::wayland_keyboard(home)]
}

/// Its file is named after its class.
fn foot(home: &Home, class: &str, title: &str) -> Process {
    let terminal = start(
        home,
        &[
            "foot", "--app-id", class, "--title", title, "sh", "-c", RECORDER, class,
        ],
    );
    wait_until("it has the focus", || {
        home.path(class).exists() && focused_node(home, "swaymsg")["app_id"] == class
    });
    terminal
}

fn focused_node(home: &Home, program: &str) -> Value {
    fn find(node: &Value) -> Option<&Value> {
        let children = ["nodes", "floating_nodes"]
            .into_iter()
            .filter_map(|key| node[key].as_array());
        let own = Some(node).filter(|node| node["focused"] == true);
        own.or_else(|| children.flatten().find_map(find))
    }
    let tree = stdout(home.command(program).args(["-t", "get_tree"]));
    find(&serde_json::from_str(&tree).unwrap())
        .cloned()
        .unwrap_or_default()
}

fn x11_with(home: &Home, manager: &[&str]) -> [Process; 2] {
    let display = desktop::x11(home);
    let manager = start(home, manager);
    wait_until("the window manager is up", || {
        home.command("xdotool")
            .arg("get_desktop")
            .output()
            .unwrap()
            .status
            .success()
    });
    [manager, display]
}

fn active_on_x11(home: &Home) -> String {
    let name = home
        .command("xdotool")
        .args(["getactivewindow", "getwindowname"])
        .output();
    String::from_utf8(name.unwrap().stdout)
        .unwrap()
        .trim()
        .to_owned()
}

fn xterm(home: &Home, class: &str, title: &str) -> Process {
    let terminal = start(
        home,
        &[
            "xterm", "-class", class, "-T", title, "-e", "sh", "-c", RECORDER, class,
        ],
    );
    wait_until("it has the focus", || {
        home.path(class).exists() && active_on_x11(home) == title
    });
    terminal
}

/// It would close a window, if a title ever reached a command.
const BROWSER_TITLE: &str = r#"Invoice for Slack"]; kill; ["#;

/// What sway and i3 have in common. A browser and then an editor have been opened.
fn exercise_tiling(daemon: &mut Daemon, program: &str) {
    let home = daemon.home.clone();
    let focused = |key: &str| focused_node(&home, program)[key].clone();
    install(&home, "org.example.Surf", "Wave Rider", "WebBrowser");
    for command in [
        "switch to surf",
        "go to the browser",
        "focus Wave Rider",
        "show the invoice window",
    ] {
        converse(daemon, &[(command, "Switched to Wave Rider.")]);
        assert_eq!(focused("name"), BROWSER_TITLE);
        converse(daemon, &[("undo that", "Undone. Switched to Scribe.")]);
    }
    refused(daemon, "switch to Firefox", "No window of Firefox is open.");
    refused(daemon, "close Slack", "No window of Slack is open.");

    converse(daemon, &[("maximise", "Scribe is in full screen.")]);
    assert_eq!(focused("fullscreen_mode"), 1);
    converse(
        daemon,
        &[("leave full screen", "Scribe is at its normal size.")],
    );
    assert_eq!(focused("fullscreen_mode"), 0);
    for back in ["restore the window", "undo that", "focus scribe"] {
        converse(daemon, &[("minimise", "Scribe is minimised.")]);
        assert_eq!(focused("name"), BROWSER_TITLE);
        daemon.run(back).worked();
        assert_eq!(focused("name"), "Draft");
        assert!(
            focused("type") == "con" && focused("floating") != "user_on",
            "{back}"
        );
    }

    converse(
        daemon,
        &[
            (
                "move this window to workspace 5",
                "Scribe is on workspace 5.",
            ),
            ("undo that", "Undone. Scribe is on workspace 1."),
            (
                "send the browser to the third workspace",
                "Wave Rider is on workspace 3.",
            ),
            ("next workspace", "This is workspace 3."),
            ("workspace three", "This is workspace 3."),
        ],
    );
    assert_eq!(focused("name"), BROWSER_TITLE);
    converse(
        daemon,
        &[
            ("close this window", "Closed the Wave Rider window."),
            ("previous workspace", "This is workspace 1."),
        ],
    );
    refused(daemon, "previous workspace", "This is the first workspace.");
    converse(daemon, &[("go to workspace 7", "This is workspace 7.")]);
    refused(daemon, "close this window", "No window has the focus.");
}

#[test]
fn windows_on_sway() {
    let mut daemon = Daemon::start(NULL);
    let home = daemon.home.clone();
    refused(
        &mut daemon,
        "next workspace",
        "there is no graphical session",
    );
    let _sway = sway(&home);
    let _windows = [
        foot(&home, "org.example.Surf", BROWSER_TITLE),
        foot(&home, "scribe", "Draft"),
    ];
    exercise_tiling(&mut daemon, "swaymsg");
}

#[test]
fn windows_on_i3() {
    let home = Home::new();
    let config = home.write(
        "i3.conf",
        "# i3 config file (v4)\nworkspace_auto_back_and_forth yes\n",
    );
    let _i3 = x11_with(&home, &["i3", "-c", config.to_str().unwrap()]);
    let _windows = [
        xterm(&home, "Surf", BROWSER_TITLE),
        xterm(&home, "scribe", "Draft"),
    ];
    exercise_tiling(&mut home.start(NULL), "i3-msg");
}

#[test]
fn windows_on_openbox() {
    let home = Home::new();
    let _openbox = x11_with(&home, &["openbox"]);
    let _windows = [
        xterm(&home, "XTerm", "Shell"),
        xterm(&home, "Scribe", "Draft"),
    ];
    let mut daemon = home.start(NULL);
    let size = || xdotool(&home, "getactivewindow getwindowgeometry");
    let normal = size();
    converse(
        &mut daemon,
        &[
            ("maximise", "Scribe is maximised."),
            ("full screen", "Scribe is in full screen."),
        ],
    );
    wait_until("it fills the screen", || size().contains("900x500"));
    converse(
        &mut daemon,
        &[
            ("undo that", "Undone. Scribe is maximised."),
            ("restore the window", "Scribe is at its normal size."),
        ],
    );
    wait_until("it has its old size", || size() == normal);
    converse(
        &mut daemon,
        &[
            ("minimise", "Scribe is minimised."),
            ("restore the window", "Scribe is at its normal size."),
            ("move this window to desktop 4", "Scribe is on workspace 4."),
            ("focus scribe", "Switched to Scribe."),
        ],
    );
    assert_eq!(xdotool(&home, "get_desktop"), "3\n");
    refused(&mut daemon, "next workspace", "This is the last workspace.");
    refused(
        &mut daemon,
        "workspace five",
        "There are only 4 workspaces.",
    );
    converse(
        &mut daemon,
        &[
            ("close this window", "Closed the Scribe window."),
            ("switch to the terminal", "Switched to XTerm."),
        ],
    );
    assert_eq!(active_on_x11(&home), "Shell");
}

#[test]
fn a_window_that_stays_is_not_said_to_have_closed() {
    let mut daemon = Daemon::start(NULL);
    let home = daemon.home.clone();
    let _sway = sway(&home);
    let frozen = foot(&home, "scribe", "Draft");
    signal(frozen.0.id(), rustix::process::Signal::STOP);
    converse(
        &mut daemon,
        &[(
            "close this window",
            "Asked Scribe to close its window, which is still open.",
        )],
    );
    signal(frozen.0.id(), rustix::process::Signal::CONT);
}

/// A stand-in with one window, whose state each accepted command replaces by the next.
fn hyprland(home: &Home, takes_lua: bool, states: Vec<Value>) -> Arc<Mutex<Vec<String>>> {
    home.set("HYPRLAND_INSTANCE_SIGNATURE", "test");
    std::fs::create_dir_all(home.path("run/hypr/test")).unwrap();
    let listener = UnixListener::bind(home.path("run/hypr/test/.socket.sock")).unwrap();
    let commands = Arc::new(Mutex::new(Vec::new()));
    let accepted = Arc::clone(&commands);
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let mut request = [0; 1024];
            let length = stream.read(&mut request).unwrap();
            let request = std::str::from_utf8(&request[..length]).unwrap();
            let mut accepted = accepted.lock().unwrap();
            let window = &states[accepted.len()];
            let reply = match (request, request.strip_prefix("/dispatch ")) {
                ("j/clients", _) if window.is_null() => "[]".into(),
                ("j/clients", _) => json!([window]).to_string(),
                ("j/activewindow", _) => window.to_string(),
                ("j/workspaces", _) => json!([window["workspace"]]).to_string(),
                ("j/activeworkspace", _) => window["workspace"].to_string(),
                (_, Some(command)) if command.starts_with("hl.dsp.") == takes_lua => {
                    accepted.push(command.to_owned());
                    "ok".into()
                }
                _ => "Invalid dispatcher".into(),
            };
            let _ = stream.write_all(reply.as_bytes());
        }
    });
    commands
}

#[test]
fn hyprland_is_sent_the_form_of_command_that_it_takes() {
    let classic = [
        "focuswindow address:0x5a1f",
        "fullscreen 1",
        "movetoworkspacesilent 2,address:0x5a1f",
        "workspace 3",
        "movetoworkspacesilent special:minimized,address:0x5a1f",
        "movetoworkspacesilent e+0,address:0x5a1f",
        "focuswindow address:0x5a1f",
        "closewindow address:0x5a1f",
    ];
    let lua = [
        r#"hl.dsp.focus({ window = "address:0x5a1f" })"#,
        r#"hl.dsp.window.fullscreen({ window = "address:0x5a1f", mode = "maximized" })"#,
        r#"hl.dsp.window.move({ window = "address:0x5a1f", workspace = "2", follow = false })"#,
        r#"hl.dsp.focus({ workspace = "3" })"#,
        r#"hl.dsp.window.move({ window = "address:0x5a1f", workspace = "special:minimized", follow = false })"#,
        r#"hl.dsp.window.move({ window = "address:0x5a1f", workspace = "e+0", follow = false })"#,
        r#"hl.dsp.focus({ window = "address:0x5a1f" })"#,
        r#"hl.dsp.window.close({ window = "address:0x5a1f" })"#,
    ];
    for (takes_lua, expected) in [(false, classic), (true, lua)] {
        let states = [
            (0, 1),
            (0, 1),
            (1, 1),
            (1, 2),
            (1, 3),
            (1, -98),
            (1, 3),
            (1, 3),
        ]
        .map(|(mode, id)| {
            let name = if id < 0 {
                "special:minimized".into()
            } else {
                id.to_string()
            };
            json!({
                "address": "0x5a1f", "mapped": true, "class": "firefox", "title": "News", "pid": -1,
                "workspace": { "id": id, "name": name }, "fullscreen": mode, "focusHistoryID": 0,
            })
        });
        let home = Home::new();
        let commands = hyprland(&home, takes_lua, [&states[..], &[Value::Null]].concat());
        converse(
            &mut home.start(NULL),
            &[
                ("maximise", "Firefox is maximised."),
                ("move it to workspace 2", "Firefox is on workspace 2."),
                ("next workspace", "This is workspace 3."),
                ("minimise", "Firefox is minimised."),
                ("switch to Firefox", "Switched to Firefox."),
                ("close Firefox", "Closed the Firefox window."),
            ],
        );
        assert_eq!(*commands.lock().unwrap(), expected);
    }
}

fn exercise_text_field(daemon: &mut Daemon) {
    let home = daemon.home.clone();
    let _window = desktop::text_window(&home, "field");
    converse(
        daemon,
        &[
            ("type Grüße $(date)", "Typed it."),
            ("press backspace twice", "Pressed Backspace 2 times."),
            ("select all", "Pressed Ctrl+A."),
            ("cut that", "Pressed Ctrl+X."),
            ("press shift A", "Pressed Shift+A."),
            ("press plus", "Pressed Plus."),
            ("press enter", "Pressed Enter."),
            ("paste", "Pressed Ctrl+V."),
        ],
    );
    assert_gets(&home, "field", "A+\nGrüße $(dat");
}

#[test]
fn keys_on_sway() {
    let mut daemon = Daemon::start(NULL);
    let home = daemon.home.clone();
    let _sway = sway(&home);
    exercise_text_field(&mut daemon);

    // Only its process shows that this is a terminal.
    let _terminal = foot(&home, "dropdown", "Shell");
    converse(&mut daemon, &[("copy that", "Pressed Ctrl+Shift+C.")]);
    for command in ["save the file", "new tab", "close this tab"] {
        refused(
            &mut daemon,
            command,
            "means something else in this terminal",
        );
    }
    converse(
        &mut daemon,
        &[
            ("press control C", "Pressed Ctrl+C."),
            ("alt B", "Pressed Alt+B."),
        ],
    );
    daemon.run("type ls and press enter").worked();
    assert_gets(&home, "dropdown", "\x03\x1bbls\r");

    stdout(
        home.command("swaymsg")
            .args(["bindsym", "Mod4+Shift+F5", "exec", "echo bound >bound"]),
    );
    converse(
        &mut daemon,
        &[("press super shift F5", "Pressed Shift+Super+F5.")],
    );
    home.wait_for_text("bound", "bound");
}

#[test]
fn keys_on_x11() {
    let home = Home::new();
    let _openbox = x11_with(&home, &["openbox"]);
    let mut daemon = home.start(NULL);
    exercise_text_field(&mut daemon);

    let _terminal = xterm(&home, "Dropdown", "Shell");
    refused(
        &mut daemon,
        "copy that",
        "means something else in this terminal",
    );
    stdout(home.command("setxkbmap").arg("ru"));
    converse(&mut daemon, &[("press B", "Pressed B.")]);
    home.wait_for_text("Dropdown", "и");
    stdout(home.command("setxkbmap").arg("ru,us"));
    converse(
        &mut daemon,
        &[
            ("press control E", "Pressed Ctrl+E."),
            ("page down", "Pressed PageDown."),
        ],
    );
    assert_gets(&home, "Dropdown", "и\x05\x1b[6~");
}

#[test]
fn a_model_must_ask_for_keys_whatever_the_policy_and_for_closing_by_default() {
    let lenient =
        "tools.auto_approve = true\ntools.policy = { keys_press = 'allow', text_type = 'allow' }";
    let (llm, mut daemon) = Llm::with_daemon(lenient);
    let home = daemon.home.clone();
    let _sway = sway(&home);
    let _terminal = foot(&home, "shell", "Shell");
    for (tool, args, answer) in [
        ("text_type", json!({ "text": "ls" }), "approve"),
        ("keys_press", json!({ "keys": "Ctrl+E" }), "approve"),
        ("keys_press", json!({ "keys": "Return" }), "deny"),
    ] {
        llm.will([call(tool, args), says("Done.")]);
        daemon.begin("go on");
        daemon.question();
        home.ctl(&[answer]);
        daemon.turn();
    }
    for (tool, args, why) in [
        ("text_type", json!({ "text": "ls\n" }), "Only one line"),
        ("text_type", json!({ "text": "\u{1b}:q" }), "Only one line"),
        (
            "keys_press",
            json!({ "keys": "ctrl+banana" }),
            "No key is called",
        ),
        ("workspace_go", json!({}), "either number or step"),
    ] {
        llm.will([call(tool, args), says("Sorry.")]);
        assert_has(&daemon.run("go on").field("tool_result", "output"), why);
    }
    converse(&mut daemon, &[("press X", "Pressed X.")]);
    assert_gets(&home, "shell", "ls\x05x");

    daemon.stop();
    let mut daemon = llm.daemon(&home, "");
    let control = |action: &str| call("window_control", json!({ "action": action }));
    llm.will([control("fullscreen"), control("close")]);
    daemon.begin("go on");
    assert_eq!(daemon.question()["args"]["action"], "close");
    home.ctl(&["deny"]);
    daemon.turn().failed("denied");
    assert_eq!(focused_node(&home, "swaymsg")["fullscreen_mode"], 1);
}

#[test]
fn talk_about_these_things_is_no_command() {
    let mut daemon = Daemon::start(NULL);
    for talk in [
        "type of fish",
        "type 2 diabetes",
        "switch to Spanish",
        "switch to a male voice",
        "close the kitchen window",
        "shift left",
        "a",
    ] {
        assert!(daemon.run(talk).all("tool_call").is_empty(), "{talk}");
    }
    assert_eq!(daemon.run("press a key").text(), "Which key?");
    daemon.run("never mind");
    assert_eq!(daemon.run("type something").text(), "What should I type?");
}

fn exercise_screenshot(daemon: &mut Daemon, folder: &str) {
    let home = daemon.home.clone();
    let saved = format!("Saved the screenshot in {folder}.");
    converse(
        daemon,
        &[("take a screenshot", &saved), ("screenshot", &saved)],
    );
    converse(daemon, &[("undo that", "Undone. Deleted the screenshot.")]);
    let files: Vec<_> = std::fs::read_dir(home.path(folder))
        .unwrap()
        .flatten()
        .collect();
    assert_eq!(files.len(), 1);
    assert!(
        std::fs::read(files[0].path())
            .unwrap()
            .starts_with(b"\x89PNG")
    );
}

#[test]
fn screenshots_on_sway_and_x11() {
    let mut daemon = Daemon::start(NULL);
    let _sway = sway(&daemon.home);
    exercise_screenshot(&mut daemon, "Pictures/Screenshots");

    let home = Home::new();
    let _display = desktop::x11(&home);
    home.write(
        ".config/user-dirs.dirs",
        "XDG_PICTURES_DIR=\"$HOME/Meine Bilder\"\n",
    );
    exercise_screenshot(&mut home.start(NULL), "Meine Bilder/Screenshots");
}

#[test]
fn do_not_disturb_on_dunst_mako_and_swaync() {
    let hides_all = "Do not disturb is on. It hides my own questions and timers too.";
    for (server, query, quiet, reply) in [
        ("dunst", &["dunstctl", "is-paused"], "true", hides_all),
        ("mako", &["makoctl", "mode"], "do-not-disturb", hides_all),
        (
            "swaync",
            &["swaync-client", "--get-dnd"],
            "true",
            "Do not disturb is on.",
        ),
    ] {
        let mut daemon = Daemon::start(NULL);
        let home = daemon.home.clone();
        let _bus = desktop::bus(&home, "bus");
        let _sway = sway(&home);
        refused(&mut daemon, "do not disturb", "no notification server");
        // Without dconf, swaync would take a change back.
        home.set("GSETTINGS_BACKEND", "memory");
        let _server = start(&home, &[server]);
        let ask = || home.command(query[0]).arg(query[1]).output().unwrap();
        wait_until("the server is up", || !ask().stdout.is_empty());
        let is_quiet = || text(&ask()).contains(quiet);
        if server == "mako" {
            refused(&mut daemon, "do not disturb", "add `[mode=do-not-disturb]`");
            home.write(
                ".config/mako/config",
                "[mode=do-not-disturb]\ninvisible=1\n",
            );
        }
        converse(&mut daemon, &[("do not disturb", reply)]);
        assert!(is_quiet(), "{server}: {}", text(&ask()));
        converse(
            &mut daemon,
            &[("undo that", "Undone. Do not disturb is off.")],
        );
        assert!(!is_quiet(), "{server}");
    }
}
