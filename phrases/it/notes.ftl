note-added = Ho segnato: { $text }
note-empty = La nota è vuota.
note-removed = Ho tolto la nota.
note-edited = Nel frattempo la nota è stata modificata, quindi non l'ho toccata.
notes-none = Non hai ancora nessuna nota.
notes-last = { $count ->
        [one] La tua ultima nota: { $notes }
       *[other] Le tue ultime { $count } note, dalla più recente: { $notes }
    }
notes-unreadable = Non riesco a leggere { $file }: { $cause }.
notes-unwritable = Non riesco a scrivere in { $file }: { $cause }.
notes-unchangeable = Non riesco a modificare { $file }: { $cause }.

clipboard-holds = Negli appunti c'è: { $text }
clipboard-empty = Negli appunti non c'è testo.
clipboard-copied = Copiato negli appunti.
