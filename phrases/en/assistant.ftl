quoted = “{ $text }”
help = { $count ->
        [0] No tool is available; `sttctl tools` says why.
       *[other] Things that you can say are { $examples }. `sttctl phrases` lists the rest.
    }
not-understood = I heard "{ $heard }", but I know no such command; `sttctl phrases` lists what you can say
repeat-nothing = There is nothing to repeat.

## Spoken approval. $tool is a tool's English name, and $values is empty or starts with a comma.

approve-run = Shall I run { $tool }{ $values }?
approve-undo = Shall I undo { $tool }{ $values }?
approve-unread = and more that I will not read
approve-refused = That was not allowed, so I did not do it.
approve-unanswered = I got no yes, so I did not do it.

## Undo. $reply is a whole sentence.

undone = Undone. { $reply }
undo-nothing = There is nothing to undo.
undo-impossible = The last action, { $tool }, cannot be undone.
undo-impossible-offer = The last action, { $tool }, cannot be undone; undo again to reverse the earlier { $earlier }.

## Teaching. $tools are tools' English names, joined by `and-then`.

and-then = { $first }, then { $next }
taught = From now on, "{ $name }" will run { $tools }.
teach-shadows = "{ $name }" already runs { $tools }, and would no longer
teach-shadows-remark = "{ $name }" already has a meaning in conversation, and would lose it
teach-alone = Nothing was saved yet; now say "remember that as" and the name again.
teach-name = Give the phrase a name of one to twelve words.
teach-nothing = The last turn did nothing that I could remember; give the command first.
teach-secret = The last turn used a secret, which I will not save.
forgotten = I have forgotten "{ $name }".
forget-unknown = You have taught me no phrase "{ $name }"; `sttctl phrases` lists yours first.
taught-edited = The taught phrases have changed since, so I left them.
taught-restored = The taught phrases are as they were.
