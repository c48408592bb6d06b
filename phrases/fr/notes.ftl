note-added = C'est noté : { $text }
note-empty = La note est vide.
note-removed = La note est supprimée.
note-edited = La note a été modifiée depuis, je n'y ai donc pas touché.
notes-none = Tu n'as pas encore de notes.
notes-last = { $count ->
        [one] Ta dernière note : { $notes }
       *[other] Tes { $count } dernières notes, en commençant par la plus récente : { $notes }
    }
notes-unreadable = Impossible de lire { $file } : { $cause }.
notes-unwritable = Impossible d'écrire dans { $file } : { $cause }.
notes-unchangeable = Impossible de modifier { $file } : { $cause }.

clipboard-holds = Le presse-papiers contient : { $text }
clipboard-empty = Le presse-papiers ne contient pas de texte.
clipboard-copied = C'est copié dans le presse-papiers.
