list = { $others } y { $last }
decimal-mark = { "," }
hours = { $count ->
        [one] una hora
       *[other] { $count } horas
    }
minutes = { $count ->
        [one] un minuto
       *[other] { $count } minutos
    }
seconds = { $count ->
        [one] un segundo
       *[other] { $count } segundos
    }
