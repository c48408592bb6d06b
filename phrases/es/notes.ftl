note-added = Anotado: { $text }
note-empty = La nota está vacía.
note-removed = Nota borrada.
note-edited = La nota se editó después, así que no la toco.
notes-none = Todavía no tienes notas.
notes-last = { $count ->
        [one] Tu última nota: { $notes }
       *[other] Tus últimas { $count } notas, empezando por la más reciente: { $notes }
    }
notes-unreadable = No puedo leer { $file }: { $cause }.
notes-unwritable = No puedo escribir en { $file }: { $cause }.
notes-unchangeable = No puedo modificar { $file }: { $cause }.

clipboard-holds = En el portapapeles tienes: { $text }
clipboard-empty = No hay texto en el portapapeles.
clipboard-copied = Copiado al portapapeles.
