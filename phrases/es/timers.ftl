name-timer = el temporizador de { $length }
name-timer-labelled = el temporizador «{ $label }»
name-alarm = la alarma para { $when }
name-reminder = el recordatorio «{ $label }» para { $when }
name-timers = { $count } temporizadores
name-alarms = { $count } alarmas

when-daily = todos los días a las { $time }
when-weekdays = los días de semana a las { $time }
when-weekends = los fines de semana a las { $time }
when-weekly = cada { $weekdays } a las { $time }
when-monthly = el día { $day } de cada mes a las { $time }
when-yearly = cada { $day } a las { $time }

standing-running = { $timer } termina en { $left }
standing-paused = { $timer } está en pausa, a { $left } del final
standing-alarm = tienes { $timer }

timer-set = Temporizador de { $length } en marcha.
timer-set-labelled = Temporizador de { $length } en marcha: { $label }.
alarm-set = La alarma sonará { $when }.
reminder-set = Te lo recuerdo { $when }: { $label }.
alarm-passed = Esa hora ya pasó; dime una más tarde.
timer-unsaved = { $reply }, pero no se pudo guardar y se perderá al reiniciar.
timers-too-many = No puede haber más de { $most } temporizadores; cancela uno primero.
timers-none = No hay ningún temporizador en marcha.
alarms-none = No tienes ninguna alarma.
timers-no-such = No encuentro ese, solo tienes { $timers }.
timers-which = Hay más de una opción: { $timers }; di su hora o su nombre.
alarm-only-next = Solo puedo saltar la próxima vez: { $timer }.
timer-gone = Ese temporizador ya terminó.
timer-ended = { $timer } ya terminó.
timer-silenced = Apagué { $timer }.
timers-still-running = { $count ->
        [one] Sigue
       *[other] Siguen
    } en marcha { $timers }.
timer-cancelled = Cancelé { $timer }.
timer-restored = Recuperé { $timer }.
timer-too-short = { $timer } termina en solo { $left }.
timer-too-long = Un temporizador dura siete días como máximo; pon un recordatorio con fecha.
snoozed = Te aviso otra vez en { $length }.
snooze-nothing = No ha sonado nada que pueda posponer.

stopwatch-started = Cronómetro en marcha.
stopwatch-none = El cronómetro no está en marcha.
stopwatch-running = El cronómetro lleva { $length } y sigue contando.
stopwatch-standing = El cronómetro marca { $length }.
stopwatch-resumed = El cronómetro sigue desde { $length }.
stopwatch-paused = Cronómetro en pausa en { $length }.
stopwatch-stopped = Cronómetro parado en { $length }.
stopwatch-reset = El cronómetro vuelve a estar en cero.
stopwatch-restored = El cronómetro está como antes.
