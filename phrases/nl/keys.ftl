keys-pressed = { $times ->
        [1] { $keys } ingedrukt.
       *[other] { $keys } { $times } keer ingedrukt.
    }
keys-not-in-terminal = { $keys } betekent in deze terminal iets anders, dus ik heb het niet ingedrukt. Noem de toetsen als je het toch wilt.
keys-maybe-terminal = Ik kan niet zien of je in een terminal zit, waar { $keys } iets anders betekent. Noem de toetsen als je het toch wilt.
text-typed = Getypt.
