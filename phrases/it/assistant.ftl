quoted = «{ $text }»
help = { $count ->
        [0] Non ho nessuno strumento a disposizione; `sttctl tools` spiega perché.
       *[other] Puoi dirmi per esempio { $examples }. Il resto lo trovi con `sttctl phrases`.
    }
not-understood = Ho sentito «{ $heard }», ma non conosco questo comando; `sttctl phrases` elenca quello che puoi dire
repeat-nothing = Non c'è niente da ripetere.

approve-run = Eseguo { $tool }{ $values }?
approve-undo = Annullo { $tool }{ $values }?
approve-unread = e altro che non sto a leggere
approve-refused = Non ho avuto il permesso, quindi non l'ho fatto.
approve-unanswered = Non ho sentito un sì, quindi non l'ho fatto.

undone = Annullato. { $reply }
undo-nothing = Non c'è niente da annullare.
undo-impossible = L'ultima azione, { $tool }, non si può annullare.
undo-impossible-offer = L'ultima azione, { $tool }, non si può annullare; chiedimelo di nuovo per annullare quella prima, { $earlier }.

and-then = { $first }, poi { $next }
taught = D'ora in poi «{ $name }» eseguirà { $tools }.
teach-shadows = «{ $name }» esegue già { $tools }, e non lo farebbe più
teach-shadows-remark = «{ $name }» ha già un significato nella conversazione, e lo perderebbe
teach-alone = Non ho ancora salvato niente; adesso di' «memorizzalo come» e ripeti il nome.
teach-name = Dai alla frase un nome da una a dodici parole.
teach-nothing = Non c'è un'azione recente da memorizzare; dammi prima il comando.
teach-secret = L'ultimo comando conteneva un segreto, e non lo salvo.
forgotten = Ho dimenticato «{ $name }».
forget-unknown = Non mi hai insegnato nessuna frase «{ $name }»; `sttctl phrases` elenca le tue per prime.
taught-edited = Nel frattempo le frasi che mi hai insegnato sono cambiate, quindi non le ho toccate.
taught-restored = Le frasi che mi hai insegnato sono tornate com'erano.
