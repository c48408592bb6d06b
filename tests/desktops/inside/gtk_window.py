"""A GTK 4 text window that mirrors its text to the file that it is given, or ~/text, and its state beside that."""

import sys
from pathlib import Path

import gi

gi.require_version("Gtk", "4.0")
from gi.repository import GLib, Gtk  # noqa: E402

mirror = Path(sys.argv[1]) if sys.argv[1:] else Path.home() / "text"
view = Gtk.TextView(wrap_mode=Gtk.WrapMode.WORD_CHAR)
view.get_buffer().connect("changed", lambda buffer: mirror.write_text(buffer.props.text))
window = Gtk.Window(title=mirror.name, default_width=700, default_height=300, child=view)
window.connect("notify::is-active", lambda *_: mirror.touch())
state = mirror.with_suffix(".state")


def note_size(*_):
    state.write_text("fullscreen" if window.is_fullscreen() else "maximized" if window.is_maximized() else "normal")


def note_closing(*_):
    state.write_text("closed")


window.connect("notify::maximized", note_size)
window.connect("notify::fullscreened", note_size)
window.connect("close-request", note_closing)
window.present()
GLib.MainLoop().run()
