keys-pressed = { $times ->
        [1] Pressionei { $keys }.
       *[other] Pressionei { $keys } { $times } vezes.
    }
keys-not-in-terminal = { $keys } faz outra coisa neste terminal, por isso não pressionei. Para enviar mesmo assim, diz o nome das teclas.
keys-maybe-terminal = Não sei se o foco está num terminal, onde { $keys } faz outra coisa. Para enviar mesmo assim, diz o nome das teclas.
text-typed = Já escrevi.
