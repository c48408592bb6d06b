quoted = “{ $text }”
help = { $count ->
        [0] Er is geen enkele functie beschikbaar; `sttctl tools` zegt waarom.
       *[other] Je kunt bijvoorbeeld zeggen: { $examples }. De rest zie je met `sttctl phrases`.
    }
not-understood = Ik hoorde “{ $heard }”, maar die opdracht ken ik niet; met `sttctl phrases` zie je wat je kunt zeggen
repeat-nothing = Er valt niets te herhalen.

approve-run = Zal ik dit uitvoeren: { $tool }{ $values }?
approve-undo = Zal ik dit ongedaan maken: { $tool }{ $values }?
approve-unread = en nog meer, dat ik niet voorlees
approve-refused = Daar kreeg ik geen toestemming voor, dus ik heb het niet gedaan.
approve-unanswered = Ik hoorde geen ja, dus ik heb het niet gedaan.

undone = Teruggedraaid. { $reply }
undo-nothing = Er valt niets ongedaan te maken.
undo-impossible = De laatste actie, { $tool }, kan ik niet ongedaan maken.
undo-impossible-offer = De laatste actie, { $tool }, kan ik niet ongedaan maken; vraag het nog eens om de actie daarvoor, { $earlier }, terug te draaien.

and-then = { $first } en dan { $next }
taught = Als je voortaan “{ $name }” zegt, doe ik { $tools }.
teach-shadows = “{ $name }” staat al voor { $tools }, en dat zou dan vervallen
teach-shadows-remark = “{ $name }” betekent al iets in een gesprek, en dat zou dan vervallen
teach-alone = Er is nog niets opgeslagen; zeg nu “onthoud dat als” en nog een keer de naam.
teach-name = Geef de zin een naam van één tot twaalf woorden.
teach-nothing = Ik heb net niets gedaan wat ik kan onthouden; geef eerst de opdracht.
teach-secret = In de laatste opdracht zat een geheim, en dat sla ik niet op.
forgotten = Ik ben “{ $name }” vergeten.
forget-unknown = De zin “{ $name }” heb je me niet geleerd; in `sttctl phrases` staan die van jou bovenaan.
taught-edited = De aangeleerde zinnen zijn intussen veranderd, dus ik heb ze zo gelaten.
taught-restored = De aangeleerde zinnen zijn weer zoals ze waren.
