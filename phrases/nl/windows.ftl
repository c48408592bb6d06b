window-focused = Je zit nu in { $name }.
window-closed = Het venster van { $name } is gesloten.
window-close-asked = Ik heb { $name } gevraagd het venster te sluiten, maar het staat nog open.
window-normal = { $name } heeft de normale grootte.
window-maximized = { $name } is gemaximaliseerd.
window-minimized = { $name } is geminimaliseerd.
window-fullscreen = { $name } staat op volledig scherm.
window-moved = { $name } staat op werkblad { $number }.
window-unchanged = Dat heeft de desktop niet gedaan met { $name }.
window-not-found = Er staat geen venster van { $name } open.
window-none-focused = Er is geen venster actief.
window-gone = Dat venster is al gesloten.

workspace-reached = Dit is werkblad { $number }.
workspace-unchanged = De desktop is niet naar werkblad { $number } gegaan.
workspace-first = Dit is het eerste werkblad.
workspace-last = Dit is het laatste werkblad.
workspace-missing = { $count ->
        [one] Er is maar één werkblad.
       *[other] Er zijn maar { $count } werkbladen.
    }

gnome-focus = Ik heb GNOME gevraagd naar { $name } te gaan.
gnome-close = Ik heb het venster gevraagd te sluiten.
gnome-maximize = Ik heb GNOME gevraagd het venster te maximaliseren.
gnome-minimize = Ik heb GNOME gevraagd het venster te minimaliseren.
gnome-fullscreen = Ik heb het venster gevraagd volledig scherm aan of uit te zetten.
gnome-restore = Ik heb GNOME gevraagd het venster te herstellen.
gnome-move = Ik heb GNOME gevraagd het venster naar werkblad { $number } te verplaatsen.
gnome-workspace = Ik heb GNOME gevraagd naar werkblad { $number } te gaan.
gnome-workspace-next = Ik heb GNOME gevraagd naar het volgende werkblad te gaan.
gnome-workspace-previous = Ik heb GNOME gevraagd naar het vorige werkblad te gaan.
gnome-not-pinned = In GNOME kan ik alleen naar de eerste negen programma's in de dash. Zet { $name } daar vast.
gnome-only-focused = In GNOME kan dat alleen met het actieve venster. Ga eerst naar { $name }.
gnome-no-shortcut = GNOME heeft geen sneltoets voor “{ $action }”. Stel er een in bij Instellingen, onder Toetsenbord.
