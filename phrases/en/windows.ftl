## Windows. $name is that of an application, such as Firefox.

window-focused = Switched to { $name }.
window-closed = Closed the { $name } window.
window-close-asked = Asked { $name } to close its window, which is still open.
window-normal = { $name } is at its normal size.
window-maximized = { $name } is maximised.
window-minimized = { $name } is minimised.
window-fullscreen = { $name } is in full screen.
window-moved = { $name } is on workspace { $number }.
window-unchanged = The desktop did not do that with { $name }.
window-not-found = No window of { $name } is open.
window-none-focused = No window has the focus.
window-gone = That window has been closed.

## Workspaces

workspace-reached = This is workspace { $number }.
workspace-unchanged = The desktop did not go to workspace { $number }.
workspace-first = This is the first workspace.
workspace-last = This is the last workspace.
workspace-missing = { $count ->
        [one] There is only one workspace.
       *[other] There are only { $count } workspaces.
    }

## GNOME takes keys, and does not tell what came of them.

gnome-focus = Asked GNOME to switch to { $name }.
gnome-close = Asked the window to close.
gnome-maximize = Asked GNOME to maximise the window.
gnome-minimize = Asked GNOME to minimise the window.
gnome-fullscreen = Asked the window to enter or leave full screen.
gnome-restore = Asked GNOME to unmaximise the window.
gnome-move = Asked GNOME to move the window to workspace { $number }.
gnome-workspace = Asked GNOME to go to workspace { $number }.
gnome-workspace-next = Asked GNOME to go to the next workspace.
gnome-workspace-previous = Asked GNOME to go to the previous workspace.
gnome-not-pinned = On GNOME I can switch only to the first nine applications in the dash. Pin { $name } there.
gnome-only-focused = On GNOME I can do that only with the focused window. Switch to { $name } first.
# $action is GNOME's name for a shortcut, such as "minimize".
gnome-no-shortcut = GNOME has no keys for "{ $action }". Set some in Settings, under Keyboard.
