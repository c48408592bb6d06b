list = { $others } et { $last }
decimal-mark = { "," }
hours = { $count } { $count ->
        [one] heure
       *[other] heures
    }
minutes = { $count } { $count ->
        [one] minute
       *[other] minutes
    }
seconds = { $count } { $count ->
        [one] seconde
       *[other] secondes
    }
