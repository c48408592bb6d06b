name-timer = o temporizador de { $length }
name-timer-labelled = o temporizador “{ $label }”
name-alarm = o alarme para { $when }
name-reminder = o lembrete “{ $label }” para { $when }
name-timers = { $count } temporizadores
name-alarms = { $count } alarmes

when-daily = todos os dias às { $time }
when-weekdays = todos os dias úteis às { $time }
when-weekends = todos os fins de semana às { $time }
when-weekly = cada { $weekdays } às { $time }
when-monthly = dia { $day } de cada mês às { $time }
when-yearly = { $day } de cada ano às { $time }

standing-running = { $timer } termina daqui a { $left }
standing-paused = { $timer } está em pausa, a { $left } do fim
standing-alarm = está marcado { $timer }

timer-set = Temporizador de { $length } iniciado.
timer-set-labelled = Temporizador de { $length } iniciado: { $label }.
alarm-set = Alarme marcado para { $when }.
reminder-set = Lembrete marcado para { $when }: { $label }.
alarm-passed = Essa hora já passou; escolhe uma mais tarde.
timer-unsaved = { $reply }, mas não consegui guardar, por isso vai se perder ao reiniciar.
timers-too-many = O limite é de { $most } temporizadores; cancela um primeiro.
timers-none = Não há nenhum temporizador ativo.
alarms-none = Não há nenhum alarme marcado.
timers-no-such = Não encontrei esse, só { $timers }.
timers-which = Há mais de um: { $timers }; diz a hora ou o nome.
alarm-only-next = Só posso saltar a próxima vez: { $timer }.
timer-gone = Esse temporizador já terminou.
timer-ended = { $timer } já terminou.
timer-silenced = Parei { $timer }.
timers-still-running = { $timers } { $count ->
        [one] continua ativo
       *[other] continuam ativos
    }.
timer-cancelled = Cancelei { $timer }.
timer-restored = Recuperei { $timer }.
timer-too-short = { $timer } já termina daqui a { $left }.
timer-too-long = Um temporizador dura sete dias, no máximo; marca um lembrete para uma data.
snoozed = Adiado por { $length }.
snooze-nothing = Não tocou nada que eu possa adiar.

stopwatch-started = Cronômetro iniciado.
stopwatch-none = O cronômetro não foi iniciado.
stopwatch-running = O cronômetro já marca { $length }.
stopwatch-standing = O cronômetro está parado em { $length }.
stopwatch-resumed = O cronômetro continua a partir de { $length }.
stopwatch-paused = O cronômetro está em pausa, com { $length }.
stopwatch-stopped = O cronômetro parou em { $length }.
stopwatch-reset = O cronômetro voltou ao zero.
stopwatch-restored = O cronômetro está como antes.
