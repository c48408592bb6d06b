list = { $others } en { $last }
decimal-mark = { "," }
hours = { $count } uur
minutes = { $count } { $count ->
        [one] minuut
       *[other] minuten
    }
seconds = { $count } { $count ->
        [one] seconde
       *[other] seconden
    }
