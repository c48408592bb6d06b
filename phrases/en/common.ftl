## Parts of other replies

list = { $others } and { $last }
decimal-mark = { "." }
hours = { $count } { $count ->
        [one] hour
       *[other] hours
    }
minutes = { $count } { $count ->
        [one] minute
       *[other] minutes
    }
seconds = { $count } { $count ->
        [one] second
       *[other] seconds
    }
