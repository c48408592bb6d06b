time = { $hour }:{ $mm }
weekday = { $number ->
        [1] lunedì
        [2] martedì
        [3] mercoledì
        [4] giovedì
        [5] venerdì
        [6] sabato
       *[7] domenica
    }
month = { $number ->
        [1] gennaio
        [2] febbraio
        [3] marzo
        [4] aprile
        [5] maggio
        [6] giugno
        [7] luglio
        [8] agosto
        [9] settembre
        [10] ottobre
        [11] novembre
       *[12] dicembre
    }
day-of-year = { $day ->
        [1] primo
       *[other] { $day }
    } { $month }
date = { $weekday } { $day } { $year }
when-today = oggi alle { $time }
when-tomorrow = domani alle { $time }
when-weekday = { $weekday } alle { $time }
when-date = { $date } alle { $time }
in-place = a { $place }
in-here = qui

clock-now = Sono le { $time } di { $date }{ $place }.
date-will-be = Sarà { $date }{ $place }.
date-was = Era { $date }{ $place }.
time-between-zones = Le { $time }{ $place } sono le { $other_time }{ $other_place }{ $days ->
        [-1] , il giorno prima
        [1] , il giorno dopo
       *[0] { "" }
    }.
week-now = Siamo nella settimana { $week }.
week-of = { $date } cade nella settimana { $week }.
days-none = È oggi, { $date }.
days-until = { $days ->
        [one] Manca un giorno
       *[other] Mancano { $days } giorni
    } a { $date }.
days-since = { $days ->
        [one] È passato un giorno
       *[other] Sono passati { $days } giorni
    } da { $date }.
date-too-far = Quella data è troppo lontana.
zone-unknown = Non conosco il fuso orario di { $place }; dimmi una grande città, o un fuso come Asia/Tokyo.
