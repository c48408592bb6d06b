keys-pressed = { $times ->
        [1] Pulsé { $keys }.
       *[other] Pulsé { $keys } { $times } veces.
    }
keys-not-in-terminal = En esta terminal { $keys } significa otra cosa, así que no lo pulsé. Si aun así lo quieres, dime las teclas.
keys-maybe-terminal = No sé si estás en una terminal, donde { $keys } significa otra cosa. Si aun así lo quieres, dime las teclas.
text-typed = Ya está escrito.
