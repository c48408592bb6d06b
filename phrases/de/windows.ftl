window-focused = { $name } ist jetzt vorne.
window-closed = Das Fenster von { $name } ist zu.
window-close-asked = { $name } soll das Fenster schließen, es ist aber noch offen.
window-normal = { $name } hat die normale Größe.
window-maximized = { $name } ist maximiert.
window-minimized = { $name } ist minimiert.
window-fullscreen = { $name } ist im Vollbild.
window-moved = { $name } ist auf Arbeitsfläche { $number }.
window-unchanged = Der Desktop hat das mit { $name } nicht gemacht.
window-not-found = Von { $name } ist kein Fenster offen.
window-none-focused = Kein Fenster ist aktiv.
window-gone = Dieses Fenster ist schon zu.

workspace-reached = Das ist Arbeitsfläche { $number }.
workspace-unchanged = Der Desktop hat nicht zu Arbeitsfläche { $number } gewechselt.
workspace-first = Das ist die erste Arbeitsfläche.
workspace-last = Das ist die letzte Arbeitsfläche.
workspace-missing = { $count ->
        [one] Es gibt nur eine Arbeitsfläche.
       *[other] Es gibt nur { $count } Arbeitsflächen.
    }

gnome-focus = Ich habe GNOME gebeten, zu { $name } zu wechseln.
gnome-close = Das Fenster sollte sich jetzt schließen.
gnome-maximize = Ich habe GNOME gebeten, das Fenster zu maximieren.
gnome-minimize = Ich habe GNOME gebeten, das Fenster zu minimieren.
gnome-fullscreen = Das Vollbild sollte jetzt umgeschaltet sein.
gnome-restore = Ich habe GNOME gebeten, das Fenster wiederherzustellen.
gnome-move = Ich habe GNOME gebeten, das Fenster auf Arbeitsfläche { $number } zu verschieben.
gnome-workspace = Ich habe GNOME gebeten, zu Arbeitsfläche { $number } zu wechseln.
gnome-workspace-next = Ich habe GNOME gebeten, zur nächsten Arbeitsfläche zu wechseln.
gnome-workspace-previous = Ich habe GNOME gebeten, zur vorherigen Arbeitsfläche zu wechseln.
gnome-not-pinned = Unter GNOME kann ich nur zu den ersten neun Programmen im Dash wechseln. Hefte { $name } dort an.
gnome-only-focused = Unter GNOME geht das nur mit dem aktiven Fenster. Wechsle zuerst zu { $name }.
gnome-no-shortcut = GNOME hat keine Tasten für „{ $action }“. Leg in den Einstellungen unter „Tastatur“ welche fest.
