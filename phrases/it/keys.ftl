keys-pressed = { $times ->
        [1] Ho premuto { $keys }.
       *[other] Ho premuto { $keys } { $times } volte.
    }
keys-not-in-terminal = In questo terminale { $keys } fa un'altra cosa, quindi non l'ho premuto. Se lo vuoi lo stesso, dimmi i tasti.
keys-maybe-terminal = Non riesco a capire se sei in un terminale, dove { $keys } fa un'altra cosa. Se lo vuoi lo stesso, dimmi i tasti.
text-typed = Ho scritto il testo.
