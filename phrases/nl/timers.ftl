name-timer = de timer van { $length }
name-timer-labelled = de timer “{ $label }”
name-alarm = de wekker { $when }
name-reminder = de herinnering “{ $label }” { $when }
name-timers = { $count } timers
name-alarms = { $count } wekkers

when-daily = elke dag om { $time }
when-weekdays = op werkdagen om { $time }
when-weekends = in het weekend om { $time }
when-weekly = elke { $weekdays } om { $time }
when-monthly = op dag { $day } van elke maand om { $time }
when-yearly = elk jaar op { $day } om { $time }

standing-running = nog { $left } op { $timer }
standing-paused = { $timer } staat op pauze, met nog { $left } te gaan
standing-alarm = { $timer } staat aan

timer-set = Timer gezet op { $length }.
timer-set-labelled = Timer “{ $label }” gezet op { $length }.
alarm-set = De wekker gaat { $when }.
reminder-set = Ik herinner je er { $when } aan: { $label }.
alarm-passed = Dat tijdstip is al voorbij; noem een later tijdstip.
timer-unsaved = { $reply }, maar opslaan is niet gelukt, dus na een herstart is hij weg.
timers-too-many = Er kunnen hooguit { $most } timers lopen; annuleer er eerst een.
timers-none = Er loopt geen timer.
alarms-none = Er staat geen wekker aan.
timers-no-such = Die timer is er niet, alleen { $timers }.
timers-which = Er zijn er meer: { $timers }; noem de tijd of de naam.
alarm-only-next = Ik kan alleen de eerstvolgende keer overslaan: { $timer }.
timer-gone = Die timer is al afgelopen.
timer-ended = { $timer } is al afgelopen.
timer-silenced = Ik heb { $timer } uitgezet.
timers-still-running = { $timers } { $count ->
        [one] loopt
       *[other] lopen
    } nog.
timer-cancelled = Ik heb { $timer } geannuleerd.
timer-restored = Ik heb { $timer } teruggezet.
timer-too-short = Er staat nog maar { $left } op { $timer }.
timer-too-long = Een timer kan hooguit zeven dagen lopen; zet een herinnering op een datum.
snoozed = Over { $length } hoor je me weer.
snooze-nothing = Er is niets afgegaan wat ik kan snoozen.

stopwatch-started = De stopwatch loopt.
stopwatch-none = De stopwatch is nog niet gestart.
stopwatch-running = De stopwatch staat op { $length } en loopt nog.
stopwatch-standing = De stopwatch staat stil op { $length }.
stopwatch-resumed = De stopwatch loopt verder vanaf { $length }.
stopwatch-paused = De stopwatch is gepauzeerd op { $length }.
stopwatch-stopped = De stopwatch is gestopt op { $length }.
stopwatch-reset = De stopwatch staat weer op nul.
stopwatch-restored = De stopwatch staat weer zoals hij stond.
