quoted = „{ $text }“
help = { $count ->
        [0] Es ist kein Werkzeug verfügbar; `sttctl tools` sagt dir, warum.
       *[other] Du kannst zum Beispiel { $examples } sagen. Den Rest zeigt `sttctl phrases`.
    }
not-understood = Ich habe „{ $heard }“ verstanden, aber so einen Befehl kenne ich nicht; `sttctl phrases` zeigt, was du sagen kannst
repeat-nothing = Es gibt nichts zu wiederholen.

approve-run = Soll ich das ausführen: { $tool }{ $values }?
approve-undo = Soll ich das rückgängig machen: { $tool }{ $values }?
approve-unread = und mehr, was ich nicht vorlese
approve-refused = Das wurde nicht erlaubt, also habe ich es nicht gemacht.
approve-unanswered = Ich habe kein Ja bekommen, also habe ich es nicht gemacht.

undone = Rückgängig gemacht. { $reply }
undo-nothing = Es gibt nichts rückgängig zu machen.
undo-impossible = Die letzte Aktion, { $tool }, lässt sich nicht rückgängig machen.
undo-impossible-offer = Die letzte Aktion, { $tool }, lässt sich nicht rückgängig machen; sag noch einmal „rückgängig“, um { $earlier } von davor zurückzunehmen.

and-then = { $first }, dann { $next }
taught = Ab jetzt führt „{ $name }“ { $tools } aus.
teach-shadows = „{ $name }“ führt bisher { $tools } aus und täte das dann nicht mehr
teach-shadows-remark = „{ $name }“ hat im Gespräch schon eine Bedeutung und würde sie verlieren
teach-alone = Noch ist nichts gespeichert; sag jetzt „merk dir das als“ und noch einmal den Namen.
teach-name = Gib dem Befehl einen Namen aus einem bis zwölf Wörtern.
teach-nothing = Zuletzt ist nichts passiert, was ich mir merken könnte; gib zuerst den Befehl.
teach-secret = Im letzten Befehl kam etwas Geheimes vor, das speichere ich nicht.
forgotten = Ich habe „{ $name }“ vergessen.
forget-unknown = Einen Befehl „{ $name }“ hast du mir nicht beigebracht; `sttctl phrases` zeigt deine zuerst.
taught-edited = Die gelernten Befehle haben sich inzwischen geändert, deshalb lasse ich sie so.
taught-restored = Die gelernten Befehle sind wieder wie vorher.
