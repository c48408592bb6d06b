note-added = Notiert: { $text }
note-empty = Die Notiz ist leer.
note-removed = Die Notiz ist gelöscht.
note-edited = Die Notiz wurde inzwischen bearbeitet, deshalb lasse ich sie stehen.
notes-none = Du hast noch keine Notizen.
notes-last = { $count ->
        [one] Deine letzte Notiz: { $notes }
       *[other] Deine letzten { $count } Notizen, die neueste zuerst: { $notes }
    }
notes-unreadable = Ich kann { $file } nicht lesen: { $cause }.
notes-unwritable = Ich kann nicht in { $file } schreiben: { $cause }.
notes-unchangeable = Ich kann { $file } nicht ändern: { $cause }.

clipboard-holds = In der Zwischenablage steht: { $text }
clipboard-empty = In der Zwischenablage ist kein Text.
clipboard-copied = In die Zwischenablage kopiert.
