keys-pressed = { $times ->
        [1] J'ai appuyé sur { $keys }.
       *[other] J'ai appuyé { $times } fois sur { $keys }.
    }
keys-not-in-terminal = { $keys } a un autre sens dans ce terminal, je n'ai donc pas appuyé. Pour l'envoyer quand même, nomme les touches.
keys-maybe-terminal = Je ne sais pas si la fenêtre active est un terminal, où { $keys } a un autre sens. Pour l'envoyer quand même, nomme les touches.
text-typed = C'est tapé.
