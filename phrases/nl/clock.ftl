time = { $hour }:{ $mm }
weekday = { $number ->
        [1] maandag
        [2] dinsdag
        [3] woensdag
        [4] donderdag
        [5] vrijdag
        [6] zaterdag
       *[7] zondag
    }
month = { $number ->
        [1] januari
        [2] februari
        [3] maart
        [4] april
        [5] mei
        [6] juni
        [7] juli
        [8] augustus
        [9] september
        [10] oktober
        [11] november
       *[12] december
    }
day-of-year = { $day } { $month }
date = { $weekday } { $day } { $year }
when-today = vandaag om { $time }
when-tomorrow = morgen om { $time }
when-weekday = op { $weekday } om { $time }
when-date = op { $date } om { $time }
in-place = in { $place }
in-here = hier

clock-now = Het is{ $place } { $time }, op { $date }.
date-will-be = Dan is het{ $place } { $date }.
date-was = Toen was het{ $place } { $date }.
time-between-zones = { $time }{ $place } is { $other_time }{ $other_place }{ $days ->
        [-1] , een dag eerder
        [1] , een dag later
       *[0] { "" }
    }.
week-now = Het is week { $week }.
week-of = { $date } valt in week { $week }.
days-none = Dat is vandaag, { $date }.
days-until = Nog { $days } { $days ->
        [one] dag
       *[other] dagen
    } tot { $date }.
days-since = { $date } is { $days } { $days ->
        [one] dag
       *[other] dagen
    } geleden.
date-too-far = Die datum is te ver weg.
zone-unknown = Ik ken de tijdzone van { $place } niet; noem een grote stad, of een zone zoals Asia/Tokyo.
