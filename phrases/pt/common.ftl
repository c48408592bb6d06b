list = { $others } e { $last }
decimal-mark = { "," }
hours = { $count } { $count ->
        [one] hora
       *[other] horas
    }
minutes = { $count } { $count ->
        [one] minuto
       *[other] minutos
    }
seconds = { $count } { $count ->
        [0] segundos
        [one] segundo
       *[other] segundos
    }
