list = { $others } und { $last }
decimal-mark = { "," }
hours = { $count ->
        [one] eine Stunde
       *[other] { $count } Stunden
    }
minutes = { $count ->
        [one] eine Minute
       *[other] { $count } Minuten
    }
seconds = { $count ->
        [one] eine Sekunde
       *[other] { $count } Sekunden
    }
