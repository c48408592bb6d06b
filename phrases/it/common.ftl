list = { $others } e { $last }
decimal-mark = { "," }
hours = { $count ->
        [one] un'ora
       *[other] { $count } ore
    }
minutes = { $count ->
        [one] un minuto
       *[other] { $count } minuti
    }
seconds = { $count ->
        [one] un secondo
       *[other] { $count } secondi
    }
