"""The tools for windows, keys and the screen on each real desktop. The steps run in their order."""

import time
import unittest

from session import SCREENSHOTS, Session, wait_until

CONFIG = 'executor.kind = "null"\ntools.policy.note_add = "ask"\n'
RECORDER = "sh -c 'stty raw -echo; exec cat >~/text'"
GTK_WINDOW = "python3 /opt/inside/gtk_window.py"


class WindowTools:
    @classmethod
    def setUpClass(cls):
        session = cls.session = Session(cls.name)
        session.log_in()
        cls.addClassCleanup(session.log_out)
        session.install()
        session.write(".config/stt-assistant/config.toml", CONFIG)
        session.sh("sttctl setup --no-llm; systemctl --user disable --now stt-hotkey")
        # Its dialog for the talk keys would take the focus.
        session.sh("sleep 3; pkill -x systemsettings; pkill -f '[g]lobal-shortcuts-provider'", check=False)

    def run_command(self, text):
        return self.session.sh('sttctl run -- "$(cat)" 2>&1', check=False, text=text).strip()

    def expect(self, text, reply):
        self.assertIn(reply, self.run_command(text))

    def wait_for_text(self, text, file="text"):
        wait_until(f"{text!r} arrives", lambda: text in self.session.read(file), 10)
        self.assertEqual(self.session.read(file), text)

    def wait_for_state(self, state, file="text"):
        wait_until(f"the window is {state}", lambda: self.session.read(f"{file}.state") == state, 10)

    def test_01_the_first_key_asks_for_consent(self):
        session = self.session
        with session.window(GTK_WINDOW):
            with session.turn() as result:
                session.sh("sttctl run press x >/dev/null 2>&1 &")
                session.press("6")
                session.screenshot("keys-consent")
                session.press(self.allow_typing)
            self.assertEqual(result["result"], "Pressed X.")
            self.wait_for_text("x")

    def test_02_keys_and_shortcuts_reach_a_text_window(self):
        with self.session.window(GTK_WINDOW):
            self.expect("type Grüße $(date)", "Typed it.")
            self.expect("press backspace twice", "Pressed Backspace 2 times.")
            self.expect("select all and cut that", "Pressed Ctrl+X.")
            self.expect("press shift A", "Pressed Shift+A.")
            self.expect("press plus, press 5, press enter and paste", "Pressed Ctrl+V.")
            self.wait_for_text("A+5\nGrüße $(dat")

    def test_03_a_terminal_gets_no_control_character_unless_it_is_named(self):
        session = self.session
        for terminal in ["foot", self.terminal]:
            with self.subTest(terminal), session.window(f"{terminal} {RECORDER}"):
                self.expect("copy that", "Pressed Ctrl+")
                self.expect("save the file", "means something else")
                self.expect("press control E", "Pressed Ctrl+E.")
                wait_until("it arrives", lambda: "\x05" in session.read("text"), 10)
                self.assertIn(session.read("text"), ["\x05", "\x1b[2;5~\x05"])

    def test_04_a_terminal_pastes_with_its_own_keys_and_spares_other_windows(self):
        session = self.session
        session.sh("wl-copy copied >/dev/null 2>&1")
        with session.window(f"{self.terminal} {RECORDER}"):
            self.expect("paste", "Pressed Ctrl+Shift+V.")
            self.wait_for_text("copied")
            with session.running("other", f"{GTK_WINDOW} other"):
                wait_until("the window is up", (session.home / "other").exists)
                time.sleep(1.5)
                self.expect("paste", "Pressed Ctrl+V.")
                self.wait_for_text("copied", "other")

    def test_05_a_window_changes_its_size_and_closes(self):
        session = self.session
        with session.window(GTK_WINDOW):
            self.expect("maximise this window", "aximise")
            self.wait_for_state("maximized")
            session.screenshot("maximized")
            self.run_command("restore the window")
            self.wait_for_state("normal")
            self.go_full_screen_and_back()
            self.run_command("close this window")
            self.wait_for_state("closed")

    def test_08_do_not_disturb_lets_only_our_questions_through(self):
        session = self.session
        self.expect("turn on do not disturb", "Do not disturb is on.")
        time.sleep(8)
        with session.turn() as result:
            session.sh("sttctl run note buy milk >/dev/null 2>&1 &")
            time.sleep(5)
            session.screenshot("do-not-disturb")
            session.press(f"{self.last_button} click @640,400")
        self.assertTrue(result["confirmed"])
        self.expect("turn off do not disturb", "Do not disturb is off.")
        self.expect("undo that", "Do not disturb is on.")
        self.expect("turn notifications back on", "Do not disturb is off.")

    def test_10_shortcuts_work_under_a_russian_layout(self):
        session = self.session
        self.use_a_russian_layout()
        session.log_out()
        session.log_in("--again")
        wait_until("the portal is up", lambda: session.doctor("typing")["status"] == "ok")
        with session.window(f"foot {RECORDER}"):
            session.press("a")
            self.expect("press B", "Pressed B.")
            self.wait_for_text("фи")
        with session.window(f"{self.terminal} {RECORDER}"):
            self.expect("press control E", "Pressed Ctrl+E.")
            self.wait_for_text("\x05")


class GnomeWindows(WindowTools, unittest.TestCase):
    name = "gnome"
    terminal = "gnome-terminal --wait --"
    allow_typing = "@884,283 click @921,148 click"
    last_button = "@760,165"

    def use_a_russian_layout(self):
        self.session.sh("gsettings set org.gnome.desktop.input-sources sources \"[('xkb', 'ru')]\"; sleep 1")

    def go_full_screen_and_back(self):
        self.session.sh("gsettings set org.gnome.desktop.wm.keybindings toggle-fullscreen \"['<Super>f']\"")
        for state in ["fullscreen", "normal"]:
            self.expect("full screen", "enter or leave full screen")
            self.wait_for_state(state)

    def test_06_a_pinned_application_gets_the_focus(self):
        session = self.session
        pinned = ["absent.desktop", "org.gnome.Settings.desktop", "foot.desktop"]
        session.sh(f'gsettings set org.gnome.shell favorite-apps "{pinned}"')
        with session.window(f"foot {RECORDER}"), session.running("other", f"{GTK_WINDOW} other"):
            time.sleep(4)
            self.expect("switch to foot", "Asked GNOME to switch to Foot.")
            session.press("1 a")
            self.wait_for_text("a")
            self.expect("switch to Firefox", "Pin Firefox there.")
            self.expect("close foot", "only with the focused window")
            self.expect("minimise this window", "Asked GNOME to minimise")
            session.press("1 y")
            self.wait_for_text("y", "other")

    def test_07_workspaces_with_xwayland_and_without(self):
        session = self.session
        session.sh("gsettings set org.gnome.mutter dynamic-workspaces false")
        with session.window(GTK_WINDOW):
            self.expect("move this window to workspace 3", "Asked GNOME to move")
            self.expect("previous workspace", "This is workspace 2.")
            session.press("1 a")
            self.expect("undo that", "This is workspace 3.")
            session.press("1 y")
            self.expect("go to workspace 9", "There are only 4 workspaces.")
            session.sh("systemctl --user unset-environment DISPLAY; systemctl --user restart stt-assistant")
            self.expect("next workspace", "Asked GNOME to go to the next")
            session.press("1 c")
            self.expect("workspace three", "Asked GNOME to go to workspace 3.")
            session.press("1 y")
            self.wait_for_text("yy")

    def test_09_the_first_screenshot_asks_for_consent(self):
        session = self.session
        # Our own camera has given the permission to every program without an id.
        store = "org.freedesktop.impl.portal.PermissionStore"
        session.sh(f"gdbus call -e -d {store} -o /{store.replace('.', '/')} -m {store}.Delete screenshot screenshot")
        with session.turn() as result:
            session.sh("sttctl run take a screenshot >/dev/null 2>&1 &")
            session.press("5 @740,430 click")
        self.assertEqual(result["result"], "Saved the screenshot in Pictures/Screenshots.")
        (picture,) = session.home.rglob("Screenshot*.png")
        self.assertEqual((picture.parent.name, picture.read_bytes()[1:4]), ("Screenshots", b"PNG"))
        (SCREENSHOTS / "gnome-by-the-tool.png").write_bytes(picture.read_bytes())
        self.expect("undo that", "Deleted the screenshot.")
        self.assertFalse(picture.exists())


class KdeWindows(WindowTools, unittest.TestCase):
    name = "kde"
    terminal = "konsole -e"
    allow_typing = "@680,422 click"
    last_button = "@1205,608"

    def use_a_russian_layout(self):
        self.session.write(".config/kxkbrc", "[Layout]\nLayoutList=ru,us\nUse=true\n")

    def go_full_screen_and_back(self):
        self.expect("full screen", "is in full screen.")
        self.wait_for_state("fullscreen")
        self.expect("undo that", "is at its normal size.")
        self.wait_for_state("normal")

    def test_06_a_window_is_found_by_its_kind_and_its_title(self):
        session = self.session
        with session.window(f"konsole -e {RECORDER}"), session.running("other", f"{GTK_WINDOW} invoice"):
            time.sleep(4)
            self.expect("switch to the terminal", "Switched to Konsole.")
            session.press("a")
            self.expect("minimise this window", "Konsole is minimised.")
            self.expect("restore the window", "Konsole is at its normal size.")
            session.press("y")
            self.expect("go to the invoice window", "Switched to")
            session.press("c")
            self.wait_for_text("ay")
            self.wait_for_text("c", "invoice")
            self.expect("switch to Firefox", "No window of Firefox is open.")

    def test_07_workspaces(self):
        session = self.session
        self.expect("workspace two", "There is only one workspace.")
        manager = "VirtualDesktopManager"
        session.sh(f"gdbus call -e -d org.kde.KWin -o /{manager} -m org.kde.KWin.{manager}.createDesktop 1 Two")
        with session.window(f"foot {RECORDER}"):
            self.expect("move this window to workspace 2", "Foot is on workspace 2.")
            session.press("a")
            self.expect("next workspace", "This is workspace 2.")
            session.press("y")
            self.expect("next workspace", "This is the last workspace.")
            self.expect("workspace one and switch to foot", "Switched to Foot.")
            session.press("c")
            self.wait_for_text("yc")

    def test_09_a_screenshot_that_fails_leaves_no_file(self):
        # KWin takes none without a GPU.
        self.expect("take a screenshot", "The desktop gave no screenshot.")
        self.assertEqual(list((self.session.home / "Pictures").rglob("*.png")), [])
