## Keys. $keys is as they are written on a keyboard, such as Ctrl+Shift+T.

keys-pressed = { $times ->
        [1] Pressed { $keys }.
       *[other] Pressed { $keys } { $times } times.
    }
keys-not-in-terminal = { $keys } means something else in this terminal, so I did not press it. To send it anyway, name the keys.
keys-maybe-terminal = I cannot tell whether a terminal has the focus, where { $keys } means something else. To send it anyway, name the keys.
text-typed = Typed it.
