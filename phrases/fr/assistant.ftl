quoted = « { $text } »
help = { $count ->
        [0] Aucun outil n'est disponible ; `sttctl tools` dit pourquoi.
       *[other] Tu peux dire par exemple { $examples }. `sttctl phrases` donne le reste.
    }
not-understood = J'ai entendu « { $heard } », mais je ne connais pas cette commande ; `sttctl phrases` liste ce que tu peux dire
repeat-nothing = Il n'y a rien à répéter.

approve-run = Est-ce que je lance { $tool }{ $values } ?
approve-undo = Est-ce que j'annule { $tool }{ $values } ?
approve-unread = et d'autres choses que je ne lirai pas
approve-refused = Ça n'a pas été autorisé, je ne l'ai donc pas fait.
approve-unanswered = Je n'ai pas eu de oui, je ne l'ai donc pas fait.

undone = C'est annulé. { $reply }
undo-nothing = Il n'y a rien à annuler.
undo-impossible = La dernière action, { $tool }, ne peut pas être annulée.
undo-impossible-offer = La dernière action, { $tool }, ne peut pas être annulée ; redis « annule ça » pour revenir sur celle d'avant, { $earlier }.

and-then = { $first }, puis { $next }
taught = Désormais, « { $name } » lancera { $tools }.
teach-shadows = « { $name } » lance déjà { $tools }, et ne le ferait plus
teach-shadows-remark = « { $name } » a déjà un sens dans la conversation, et le perdrait
teach-alone = Rien n'est encore enregistré ; dis maintenant « retiens ça sous le nom », puis le nom.
teach-name = Donne à la phrase un nom de un à douze mots.
teach-nothing = Je n'ai aucune action récente à retenir ; donne d'abord la commande.
teach-secret = La dernière commande contenait un secret, que je n'enregistrerai pas.
forgotten = J'ai oublié « { $name } ».
forget-unknown = Tu ne m'as pas appris de phrase « { $name } » ; `sttctl phrases` liste les tiennes en premier.
taught-edited = Les phrases apprises ont changé depuis, je n'y ai donc pas touché.
taught-restored = Les phrases apprises sont de nouveau comme avant.
