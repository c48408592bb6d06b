time = { $hh }:{ $mm }
weekday = { $number ->
        [1] lunes
        [2] martes
        [3] miércoles
        [4] jueves
        [5] viernes
        [6] sábado
       *[7] domingo
    }
month = { $number ->
        [1] enero
        [2] febrero
        [3] marzo
        [4] abril
        [5] mayo
        [6] junio
        [7] julio
        [8] agosto
        [9] septiembre
        [10] octubre
        [11] noviembre
       *[12] diciembre
    }
day-of-year = { $day } de { $month }
date = { $weekday } { $day } de { $year }
when-today = hoy a las { $time }
when-tomorrow = mañana a las { $time }
when-weekday = el { $weekday } a las { $time }
when-date = el { $date } a las { $time }
in-place = en { $place }
in-here = aquí

clock-now = Son las { $time } del { $date }{ $place }.
date-will-be = Será { $date }{ $place }.
date-was = Fue { $date }{ $place }.
time-between-zones = Las { $time }{ $place } son las { $other_time }{ $other_place }{ $days ->
        [-1] , del día anterior
        [1] , del día siguiente
       *[0] { "" }
    }.
week-now = Estamos en la semana { $week }.
week-of = El { $date } cae en la semana { $week }.
days-none = Es hoy, { $date }.
days-until = { $days ->
        [one] Falta un día
       *[other] Faltan { $days } días
    } para el { $date }.
days-since = { $days ->
        [one] Ha pasado un día
       *[other] Han pasado { $days } días
    } desde el { $date }.
date-too-far = Esa fecha queda demasiado lejos.
zone-unknown = No sé qué zona horaria tiene { $place }; dime una ciudad grande, o una zona como Asia/Tokyo.
