note-added = Noted: { $text }
note-empty = The note is empty.
note-removed = The note is removed.
note-edited = The note has been edited since, so I left it.
notes-none = You have no notes yet.
# $notes are whole sentences.
notes-last = { $count ->
        [one] Your last note: { $notes }
       *[other] Your last { $count } notes, newest first: { $notes }
    }
notes-unreadable = Cannot read { $file }: { $cause }.
notes-unwritable = Cannot write to { $file }: { $cause }.
notes-unchangeable = Cannot change { $file }: { $cause }.

## The clipboard

clipboard-holds = The clipboard holds: { $text }
clipboard-empty = The clipboard holds no text.
clipboard-copied = Copied to the clipboard.
