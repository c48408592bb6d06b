quoted = “{ $text }”
help = { $count ->
        [0] Não há nenhuma ferramenta disponível; `sttctl tools` explica o motivo.
       *[other] Dá para dizer, por exemplo, { $examples }. `sttctl phrases` mostra o resto.
    }
not-understood = Ouvi "{ $heard }", mas não conheço esse comando; `sttctl phrases` mostra o que dá para dizer
repeat-nothing = Não há nada para repetir.

approve-run = Posso executar { $tool }{ $values }?
approve-undo = Posso desfazer { $tool }{ $values }?
approve-unread = e mais coisas que não vou ler
approve-refused = Isso não foi autorizado, por isso não fiz.
approve-unanswered = Não ouvi um sim, por isso não fiz.

undone = Desfeito. { $reply }
undo-nothing = Não há nada para desfazer.
undo-impossible = Não dá para desfazer a última ação, { $tool }.
undo-impossible-offer = Não dá para desfazer a última ação, { $tool }; pede outra vez para desfazer a anterior, { $earlier }.

and-then = { $first }, depois { $next }
taught = A partir de agora, "{ $name }" executa { $tools }.
teach-shadows = "{ $name }" já executa { $tools }, e deixaria de fazer isso
teach-shadows-remark = "{ $name }" já tem um significado na conversa, e ficaria sem ele
teach-alone = Ainda não guardei nada; agora diz "memoriza isso como" e o nome outra vez.
teach-name = O nome da frase deve ter de uma a doze palavras.
teach-nothing = O último pedido não fez nada que eu possa memorizar; dá primeiro o comando.
teach-secret = O último pedido usou um segredo, que não vou guardar.
forgotten = Esqueci "{ $name }".
forget-unknown = Não aprendi nenhuma frase "{ $name }"; `sttctl phrases` mostra primeiro as que aprendi.
taught-edited = As frases aprendidas mudaram desde então, por isso não mexi nelas.
taught-restored = As frases aprendidas estão como antes.
