time = { $hh }:{ $mm }
weekday = { $number ->
        [1] segunda-feira
        [2] terça-feira
        [3] quarta-feira
        [4] quinta-feira
        [5] sexta-feira
        [6] sábado
       *[7] domingo
    }
month = { $number ->
        [1] janeiro
        [2] fevereiro
        [3] março
        [4] abril
        [5] maio
        [6] junho
        [7] julho
        [8] agosto
        [9] setembro
        [10] outubro
        [11] novembro
       *[12] dezembro
    }
day-of-year = { $day } de { $month }
date = { $weekday }, { $day } de { $year }
when-today = hoje às { $time }
when-tomorrow = amanhã às { $time }
when-weekday = { $weekday } às { $time }
when-date = { $date }, às { $time }
in-place = em { $place }
in-here = aqui

clock-now = São { $time }{ $place }, { $date }.
date-will-be = Vai ser { $date }{ $place }.
date-was = Foi { $date }{ $place }.
time-between-zones = { $time }{ $place } são { $other_time }{ $other_place }{ $days ->
        [-1] , no dia anterior
        [1] , no dia seguinte
       *[0] { "" }
    }.
week-now = Estamos na semana { $week }.
week-of = { $date }, fica na semana { $week }.
days-none = É hoje, { $date }.
days-until = { $days ->
        [one] Falta { $days } dia
       *[other] Faltam { $days } dias
    } para { $date }.
days-since = { $days ->
        [one] Passou { $days } dia
       *[other] Passaram { $days } dias
    } desde { $date }.
date-too-far = Essa data está longe demais.
zone-unknown = Não conheço o fuso horário de { $place }; diz uma cidade grande, ou um fuso como Asia/Tokyo.
