time = { $hour }:{ $mm } Uhr
weekday = { $number ->
        [1] Montag
        [2] Dienstag
        [3] Mittwoch
        [4] Donnerstag
        [5] Freitag
        [6] Samstag
       *[7] Sonntag
    }
month = { $number ->
        [1] Januar
        [2] Februar
        [3] März
        [4] April
        [5] Mai
        [6] Juni
        [7] Juli
        [8] August
        [9] September
        [10] Oktober
        [11] November
       *[12] Dezember
    }
day-of-year = { $day }. { $month }
date = { $weekday }, { $day } { $year }
when-today = heute um { $time }
when-tomorrow = morgen um { $time }
when-weekday = am { $weekday } um { $time }
when-date = am { $date } um { $time }
in-place = in { $place }
in-here = hier

clock-now = Es ist { $time }{ $place }, { $date }.
date-will-be = Das ist{ $place } { $date }.
date-was = Das war{ $place } { $date }.
time-between-zones = { $time }{ $place } ist { $other_time }{ $other_place }{ $days ->
        [-1] , am Tag davor
        [1] , am nächsten Tag
       *[0] { "" }
    }.
week-now = Wir haben Kalenderwoche { $week }.
week-of = { $date } liegt in Kalenderwoche { $week }.
days-none = Das ist heute, { $date }.
days-until = { $days ->
        [one] Noch ein Tag
       *[other] Noch { $days } Tage
    } bis { $date }.
days-since = { $date } ist { $days ->
        [one] einen Tag
       *[other] { $days } Tage
    } her.
date-too-far = Dieses Datum ist zu weit weg.
zone-unknown = Die Zeitzone von { $place } kenne ich nicht; nenn eine große Stadt oder eine Zone wie Asia/Tokyo.
