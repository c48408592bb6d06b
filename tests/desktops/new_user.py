"""A new user's path on each real desktop. The steps build on each other, so they run in their order."""

import time
import unittest

from session import ROOT, Session, wait_until
from window_tools import GnomeWindows, KdeWindows  # noqa: F401 (unittest runs what it finds here)

CONFIG = """
executor.kind = "null"
tools.policy.note_add = "ask"
tools.notes_file = "~/notes.md"
tools.confirm_timeout_secs = 120
tools.command = [
    { name = "mine", argv = ["my-program"], side_effect = "read_only", phrases = "run my program" },
    { name = "managed", argv = ["managed-program"], side_effect = "read_only", phrases = "run the other one" },
]
"""
AWKWARD = "--x Grüße, Привет 日本語 🙂 $(date)"
RECORDER = "sh -c 'stty raw -echo; exec cat >~/text'"
GTK_WINDOW = "python3 /opt/inside/gtk_window.py"
QT_WINDOW = "python3 /opt/inside/qt_window.py"


class NewUser:
    @classmethod
    def setUpClass(cls):
        cls.session = Session(cls.name)
        cls.session.log_in()
        cls.addClassCleanup(cls.session.log_out)
        cls.session.install()

    def wait_for_doctor(self, check, said):
        wait_until(f"doctor says {said!r}", lambda: said in self.session.doctor(check)["detail"])

    def dictate(self, text):
        self.session.sh('sttctl run --mode dictate -- "$(cat)"', text=text)

    def assert_typed(self, text):
        wait_until(f"{text!r} arrives", lambda: text in self.session.read("text"), 10)
        self.assertEqual(self.session.read("text"), text)

    def assert_nothing_else_opened(self):
        """Whatever had opened would have taken the keys."""
        self.session.press("a")
        self.assert_typed("a")

    def let_ended_programs_go(self):
        """GNOME tells of a program that has ended some seconds later, and that counts as a move of the focus."""
        time.sleep(11)

    def speak(self, press, release):
        with self.session.turn() as result:
            self.session.press(press)
            self.session.wait_for_microphone(True)
            self.session.say()
            self.session.screenshot("recording")
            self.session.press(release)
        self.session.wait_for_microphone(False)
        return result

    def hold_and_speak(self, keys):
        return self.speak(" ".join(f"+{key}" for key in keys), " ".join(f"-{key}" for key in reversed(keys)))

    def test_01_setup_binds_the_keys(self):
        session = self.session
        session.write(".config/stt-assistant/config.toml", CONFIG)
        for folder, name in [("my tools", "my-program"), ("managed", "managed-program")]:
            session.sh(f"printf '#!/bin/sh\necho {name} ran\n' | install -D /dev/stdin '{folder}/{name}'")
        session.sh("systemctl --user set-environment PATH=$HOME/managed:/usr/local/bin:/usr/bin")
        session.sh('PATH="$HOME/my tools:$PATH" sttctl setup --no-llm')
        self.accept_keys()
        wait_until("the keys are bound", lambda: session.doctor("hotkey")["status"] == "ok")
        self.assertEqual(session.doctor("typing")["status"], "warn")

    def test_02_hold_tap_and_cancel_work_whichever_key_goes_up_first(self):
        session = self.session
        down = " ".join(f"+{key}" for key in self.talk)
        with session.window(GTK_WINDOW):
            for first in self.talk:
                rest = " ".join(f"-{key}" for key in self.talk if key != first)
                for press, release in [(down, f"-{first} 0.7 {rest}"), (f"{down} -{first} {rest}", "")]:
                    with self.subTest(press=press, release=release):
                        result = self.speak(press, release)
                        self.assertEqual((result["ok"], result["args"]), (True, {"seconds": 300}))
            for release in ["-comma -period -alt -ctrl", "-ctrl -alt -comma -period"]:
                result = self.speak("+ctrl +alt +period", f"+comma {release} 1.5")
                self.assertEqual(result["error"]["code"], "cancelled")
            self.assert_nothing_else_opened()
        session.sh("sttctl run cancel all timers")

    def test_03_dictation_asks_once(self):
        session = self.session
        with session.window(GTK_WINDOW):
            with session.turn() as result:
                session.press("+ctrl +alt +period")
                session.wait_for_microphone(True)
                session.say()
                session.press("-period -alt -ctrl 6")
                session.screenshot("consent")
                session.press(self.allow_typing)
            self.assertIn("timer", result["result"])
            self.assert_typed(result["result"])
        self.assertEqual(session.doctor("typing"), {"name": "typing", "status": "ok", "detail": "portal", "fix": None})

    def test_04_any_text_arrives_in_each_kind_of_window_and_the_selections_stay(self):
        session = self.session
        with session.running("copier", "python3 /opt/inside/qt_copy.py"):
            wait_until("the window is up", (session.home / "copier").exists)
            session.press("2 c 1")
            self.assertIn("text/html", session.sh("wl-paste -l"))
            session.sh("wl-copy --primary selected >/dev/null 2>&1")
            for window in [GTK_WINDOW, QT_WINDOW, f"foot {RECORDER}", f"{self.terminal} {RECORDER}"]:
                with self.subTest(window), session.window(window):
                    self.dictate(AWKWARD)
                    self.assert_typed(AWKWARD)
        pasted = session.sh("wl-paste -n -t text/plain; wl-paste -n -t text/html; wl-paste -n --primary")
        self.assertEqual(pasted, "precious<b>precious</b>selected")

    def test_05_caps_lock_and_a_held_modifier_change_nothing(self):
        session = self.session
        self.let_ended_programs_go()
        with session.window(GTK_WINDOW):
            session.press("capslock")
            result = self.speak("+ctrl +alt +period", "-period 2.5 -alt -ctrl")
            session.press("capslock")
            self.assert_typed(result["result"])

    def test_06_without_a_text_field_it_does_not_claim_to_have_typed(self):
        self.assertIn("took no text", self.session.sh("sttctl run --mode dictate hello 2>&1", check=False))

    def ask(self, text):
        self.session.sh(f"sttctl run note {text} >/dev/null 2>&1 &")
        wait_until("it asks", lambda: self.session.status()["pending"])
        # KDE shows it once older notifications have made room.
        time.sleep(7)

    def test_07_a_short_call_is_approved_by_a_click_though_old_results_are_up(self):
        self.session.sh("sttctl run what time is it; sttctl run what day is it")
        with self.session.turn() as result:
            self.ask("buy milk")
            self.session.screenshot("approval")
            self.session.press(f"{self.last_button} click @640,400")
        self.assertTrue(result["confirmed"])
        self.assertIn("buy milk", self.session.read("notes.md"))

    def test_08_a_long_call_is_approved_only_where_all_of_it_is_shown(self):
        session = self.session
        with session.turn() as result:
            self.ask("and some eggs " * 40)
            session.screenshot("too-long")
            session.press(f"{self.last_button} click @640,400")
            wait_until("a terminal shows it", lambda: session.is_running("sttctl --socket .* review"))
            time.sleep(5)
            session.screenshot("review")
            self.assertTrue(session.status()["pending"])
            session.press("y enter")
        self.assertTrue(result["confirmed"])

    def test_09_the_tray_has_a_menu_that_acts(self):
        session = self.session
        self.get_a_tray()
        wait_until("the tray shows it", lambda: session.doctor("indicator")["status"] == "ok")
        session.sh("sttctl run set a tea timer for an hour; sttctl run start a timer", check=False)
        session.press(f"3 {self.tray_icon} click 2")
        session.screenshot("tray")
        session.press(f"{self.tray_cancel} click")
        wait_until("the question is dropped", lambda: not session.status()["question"], 10)

    def daemon_id(self):
        return self.session.sh("systemctl --user show --value -p MainPID stt-assistant").strip()

    def wait_for_another_daemon(self, earlier, seconds=45):
        wait_until("another daemon runs", lambda: self.daemon_id() not in ("0", earlier), seconds)
        self.assertEqual(self.session.status()["timers"][0]["label"], "tea")

    def test_10_tools_have_the_path_of_the_shell_and_of_the_manager(self):
        self.assertIn("my-program ran", self.session.sh("sttctl run run my program"))
        self.assertIn("managed-program ran", self.session.sh("sttctl run run the other one"))

    def test_11_an_application_outlives_the_daemon_which_a_client_starts_again(self):
        session = self.session
        session.write(
            ".local/share/applications/sleeper.desktop",
            "[Desktop Entry]\nType=Application\nName=Sleeper\nExec=sh -c 'env >sleeper; exec sleep 777'\n",
        )
        session.sh("sttctl run open sleeper")
        wait_until("it has the desktop's variables", lambda: "GSK_RENDERER=cairo" in session.read("sleeper"))
        earlier = self.daemon_id()
        session.sh("systemctl --user stop stt-assistant.service", check=False)
        self.wait_for_another_daemon(earlier)
        self.assertTrue(session.is_running("sleep 777"))

    def test_12_systemd_restarts_a_dead_daemon_and_a_frozen_one(self):
        for signal in ["KILL", "STOP"]:
            earlier = self.daemon_id()
            self.session.sh(f"kill -{signal} {earlier}")
            self.wait_for_another_daemon(earlier, 90)
        self.assertEqual(self.session.sh("systemctl --user show --value -p NRestarts stt-assistant"), "2\n")

    def test_13_a_mail_needs_no_mending_and_a_terminal_gets_no_line_break(self):
        session = self.session
        pieces = ["Hi team,", "New paragraph.", "I will move the.", "Release to Monday 🙂", "Scratch that.", "Release."]
        for window in [GTK_WINDOW, QT_WINDOW]:
            with self.subTest(window), session.window(window):
                self.assertIn("nothing to take back", session.sh("sttctl run --mode dictate scratch that 2>&1", False))
                for piece in pieces:
                    self.dictate(piece)
                self.assert_typed("Hi team,\n\nI will move the release.")
        for terminal in ["foot", self.terminal]:
            with self.subTest(terminal), session.window(f"{terminal} {RECORDER}"):
                self.dictate("Reboot. New line. Now.")
                self.assert_typed("Reboot. Now.")

    def test_14_a_tap_dictates_through_pauses_and_text_waits_if_the_focus_moves(self):
        session = self.session
        self.let_ended_programs_go()
        with session.window(GTK_WINDOW):
            session.press("+ctrl +alt period -alt -ctrl")
            session.wait_for_microphone(True)
            for count in (1, 2):
                session.say()
                wait_until("the piece arrives", lambda count=count: session.read("text").count("timer") == count)
            session.press("+ctrl +alt period -alt -ctrl")
            session.wait_for_microphone(False)
        with session.window(GTK_WINDOW):
            session.sh("sttctl start --mode dictate")
            session.say()
            with session.running("other", f"foot {RECORDER}"):
                session.sh("sleep 3; sttctl stop; sleep 7")
                session.screenshot("waiting")
                self.assertEqual(session.read("text"), "")
            session.press(f"1 {self.only_button} click @640,400")
            self.assert_typed(session.sh("sttctl last --dictation").strip())

    def test_15_the_selection_is_rewritten_and_undo_brings_it_back(self):
        session = self.session
        with session.running("llm", "python3 /opt/inside/polite_llm.py"):
            config = CONFIG.replace('executor.kind = "null"', 'llm.url = "http://127.0.0.1:8123"')
            session.write(".config/stt-assistant/config.toml", config)
            session.sh("sleep 1; sttctl reload")
            for window in [GTK_WINDOW, QT_WINDOW]:
                with self.subTest(window), session.window(window):
                    self.dictate("Send it.")
                    session.press("+ctrl a -ctrl")
                    session.sh("sttctl run make this more polite")
                    self.assert_typed("Grüße!\nPlease send it.")
                    session.sh("sttctl run undo that")
                    self.assert_typed("Send it.")
        session.write(".config/stt-assistant/config.toml", CONFIG)

    def test_16_the_next_login_asks_nothing_and_types_under_a_russian_layout(self):
        session = self.session
        self.use_only_a_russian_layout()
        session.log_out()
        session.log_in("--again")
        wait_until("the keys are bound", lambda: session.doctor("hotkey")["status"] == "ok")
        self.assertFalse(session.is_running("systemsettings"))
        self.assertEqual(self.hold_and_speak(self.talk)["args"], {"seconds": 300})
        for window in [GTK_WINDOW, QT_WINDOW, f"{self.terminal} {RECORDER}"]:
            with self.subTest(window), session.window(window):
                session.press("a")
                self.dictate(AWKWARD)
                self.assert_typed("ф" + AWKWARD)


class Gnome(NewUser, unittest.TestCase):
    name = "gnome"
    talk = ["ctrl", "alt", "space"]
    terminal = "gnome-terminal --wait --"
    allow_typing = "@884,283 click @921,148 click"
    last_button, only_button = "@760,165", "@640,150"
    tray_icon, tray_cancel = "@1095,16", "@1030,305"

    def accept_keys(self):
        """At first the user refuses."""
        session = self.session
        self.wait_for_doctor("hotkey", "not bound the keys yet")
        session.press("4 @445,240 click")
        self.wait_for_doctor("hotkey", "refused")
        session.screenshot("refused")
        session.sh("systemctl --user restart stt-hotkey")
        self.wait_for_doctor("hotkey", "refused")
        session.sh('PATH="$HOME/my tools:$PATH" sttctl setup')
        self.wait_for_doctor("hotkey", "not bound the keys yet")
        session.press("4 @840,240 click")

    def get_a_tray(self):
        self.assertIn("no tray", self.session.doctor("indicator")["detail"])
        self.session.sh("gnome-extensions enable ubuntu-appindicators@ubuntu.com")

    def use_only_a_russian_layout(self):
        self.session.sh("gsettings set org.gnome.desktop.input-sources sources \"[('xkb', 'ru')]\"; sleep 1")

    def test_14b_waiting_text_makes_way_for_an_approval_and_comes_back(self):
        session = self.session
        with session.window(GTK_WINDOW):
            session.sh("sttctl start --mode dictate")
            session.say()
            with session.running("other", f"foot {RECORDER}"):
                session.sh("sleep 3; sttctl stop; sleep 7")
            with session.turn() as result:
                self.ask("buy tea")
                session.screenshot("approval-first")
                session.press(f"{self.last_button} click @640,400")
            self.assertTrue(result["confirmed"])
            session.press("a 3 a 6")
            session.screenshot("waiting-again")
            session.press(f"{self.only_button} click @640,400")
            self.assert_typed("aa" + session.sh("sttctl last --dictation").strip())

    def test_17_without_xwayland_a_terminal_gets_the_text_too(self):
        session = self.session
        session.sh("systemctl --user unset-environment DISPLAY; systemctl --user restart stt-assistant")
        for window in [GTK_WINDOW, f"foot {RECORDER}"]:
            with self.subTest(window), session.window(window):
                session.sh("wl-copy --primary selected >/dev/null 2>&1")
                self.dictate(AWKWARD)
                self.assert_typed(AWKWARD)
                self.assertEqual(session.sh("wl-paste -n --primary"), "selected")


class Kde(NewUser, unittest.TestCase):
    name = "kde"
    talk = ["super", "space"]
    terminal = "konsole -e"
    allow_typing = "@680,422 click"
    last_button = only_button = "@1205,608"
    tray_icon, tray_cancel = "@1075,691", "@1100,637"

    def accept_keys(self):
        settings = wait_until("System Settings opens", lambda: self.session.sh("pgrep -x systemsettings", check=False))
        self.session.sh(f"kill {settings}")

    def get_a_tray(self):
        pass

    def use_only_a_russian_layout(self):
        self.session.write(".config/kxkbrc", "[Layout]\nLayoutList=ru\nUse=true\n")

    def test_17_the_keys_of_the_first_release_keep_working_without_setup(self):
        """Its entry was refused after `cargo install`, so KDE filed the keys under its session's token."""
        session = self.session
        session.log_out()
        (session.home / ".config/kxkbrc").unlink()
        (session.home / ".config/kglobalshortcutsrc").write_text(
            "[token_keys]\n_k_friendly_name=token_keys\n"
            "cancel=Ctrl+Alt+\\\\,,Ctrl+Alt+\\\\,,Cancel the voice assistant\n"
            "command=Ctrl+Alt+Y,Ctrl+Alt+Space,Speak a command\n"
            "dictate=Ctrl+Alt+.,Ctrl+Alt+.,Dictate\n"
        )
        entry = (ROOT / "tests/fixtures/released/format-1/stt-assistant.desktop").read_text()
        (session.home / ".local/share/applications/stt-assistant.desktop").write_text(entry)
        session.log_in("--again")
        self.wait_for_doctor("hotkey", "command Ctrl+Alt+Y; dictate Ctrl+Alt+.; cancel Ctrl+Alt+,")
        self.assertFalse(session.is_running("systemsettings"))
        self.assertEqual(self.hold_and_speak(["ctrl", "alt", "y"])["args"], {"seconds": 300})


if __name__ == "__main__":
    unittest.main()
