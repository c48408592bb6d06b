note-added = Genoteerd: { $text }
note-empty = De notitie is leeg.
note-removed = De notitie is verwijderd.
note-edited = De notitie is intussen bewerkt, dus ik heb hem laten staan.
notes-none = Je hebt nog geen notities.
notes-last = { $count ->
        [one] Je laatste notitie: { $notes }
       *[other] Je laatste { $count } notities, de nieuwste eerst: { $notes }
    }
notes-unreadable = Ik kan { $file } niet lezen: { $cause }.
notes-unwritable = Ik kan niet naar { $file } schrijven: { $cause }.
notes-unchangeable = Ik kan { $file } niet wijzigen: { $cause }.

clipboard-holds = Op het klembord staat: { $text }
clipboard-empty = Er staat geen tekst op het klembord.
clipboard-copied = Naar het klembord gekopieerd.
