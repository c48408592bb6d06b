time = { $hour } h { $mm }
weekday = { $number ->
        [1] lundi
        [2] mardi
        [3] mercredi
        [4] jeudi
        [5] vendredi
        [6] samedi
       *[7] dimanche
    }
month = { $number ->
        [1] janvier
        [2] février
        [3] mars
        [4] avril
        [5] mai
        [6] juin
        [7] juillet
        [8] août
        [9] septembre
        [10] octobre
        [11] novembre
       *[12] décembre
    }
day-of-year = { $day ->
        [1] 1er
       *[other] { $day }
    } { $month }
date = { $weekday } { $day } { $year }
when-today = aujourd'hui à { $time }
when-tomorrow = demain à { $time }
when-weekday = { $weekday } à { $time }
when-date = le { $date } à { $time }
in-place = à { $place }
in-here = ici

clock-now = Il est { $time }{ $place }, le { $date }.
date-will-be = Ce sera le { $date }{ $place }.
date-was = C'était le { $date }{ $place }.
time-between-zones = Quand il est { $time }{ $place }, il est { $other_time }{ $other_place }{ $days ->
        [-1] , la veille
        [1] , le lendemain
       *[0] { "" }
    }.
week-now = On est en semaine { $week }.
week-of = Le { $date } tombe en semaine { $week }.
days-none = C'est aujourd'hui, { $date }.
days-until = Il reste { $days } { $days ->
        [one] jour
       *[other] jours
    } jusqu'au { $date }.
days-since = Ça fait { $days } { $days ->
        [one] jour
       *[other] jours
    } depuis le { $date }.
date-too-far = Cette date est trop lointaine.
zone-unknown = Je ne connais pas le fuseau horaire de « { $place } » ; donne-moi une grande ville, ou un fuseau comme Asia/Tokyo.
