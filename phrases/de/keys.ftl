keys-pressed = { $times ->
        [1] { $keys } gedrückt.
       *[other] { $keys } { $times }-mal gedrückt.
    }
keys-not-in-terminal = { $keys } bedeutet in diesem Terminal etwas anderes, deshalb habe ich es nicht gedrückt. Wenn du es trotzdem willst, nenn die Tasten.
keys-maybe-terminal = Ich kann nicht erkennen, ob ein Terminal aktiv ist, und dort bedeutet { $keys } etwas anderes. Wenn du es trotzdem willst, nenn die Tasten.
text-typed = Getippt.
