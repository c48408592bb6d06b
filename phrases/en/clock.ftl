## Parts of other replies

# $hour is the number, and $hh the same with two digits.
time = { $hh }:{ $mm }
weekday = { $number ->
        [1] Monday
        [2] Tuesday
        [3] Wednesday
        [4] Thursday
        [5] Friday
        [6] Saturday
       *[7] Sunday
    }
month = { $number ->
        [1] January
        [2] February
        [3] March
        [4] April
        [5] May
        [6] June
        [7] July
        [8] August
        [9] September
        [10] October
        [11] November
       *[12] December
    }
day-of-year = { $day } { $month }
# $day is a `day-of-year`.
date = { $weekday }, { $day } { $year }
when-today = today at { $time }
when-tomorrow = tomorrow at { $time }
when-weekday = on { $weekday } at { $time }
when-date = on { $date } at { $time }
in-place = in { $place }
in-here = here

## Whole replies. $place and $other_place are empty, or a space and then `in-place` or `in-here`.

clock-now = It is { $time } on { $date }{ $place }.
date-will-be = It will be { $date }{ $place }.
date-was = It was { $date }{ $place }.
time-between-zones = { $time }{ $place } is { $other_time }{ $other_place }{ $days ->
        [-1] , the day before
        [1] , the next day
       *[0] { "" }
    }.
week-now = It is week { $week }.
week-of = { $date } is in week { $week }.
days-none = That is today, { $date }.
days-until = It is { $days } { $days ->
        [one] day
       *[other] days
    } until { $date }.
days-since = It is { $days } { $days ->
        [one] day
       *[other] days
    } since { $date }.
date-too-far = That date is too far away.
zone-unknown = I don't know the time zone of { $place }; name a major city, or a zone such as Asia/Tokyo.
