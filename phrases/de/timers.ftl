## Names are in the nominative, and lengths in the nominative or accusative.

name-timer = der Timer für { $length }
name-timer-labelled = der Timer „{ $label }“
name-alarm = der Wecker { $when }
name-reminder = die Erinnerung „{ $label }“ { $when }
name-timers = { $count } Timer
name-alarms = { $count } Wecker

when-daily = jeden Tag um { $time }
when-weekdays = werktags um { $time }
when-weekends = am Wochenende um { $time }
when-weekly = jeden { $weekdays } um { $time }
when-monthly = jeden Monat am { $day }. um { $time }
when-yearly = jedes Jahr am { $day } um { $time }

standing-running = { $timer } läuft noch { $left }
standing-paused = { $timer } ist angehalten und hat noch { $left }
standing-alarm = { $timer } ist gestellt

timer-set = Timer auf { $length } gestellt.
timer-set-labelled = Timer „{ $label }“ auf { $length } gestellt.
alarm-set = Der Wecker klingelt { $when }.
reminder-set = Ich erinnere dich { $when }: { $label }.
alarm-passed = Diese Zeit ist schon vorbei; nenn mir eine spätere.
timer-unsaved = { $reply }, aber das ließ sich nicht speichern und geht bei einem Neustart verloren.
timers-too-many = Mehr als { $most } Timer gehen nicht; lösch erst einen.
timers-none = Es läuft kein Timer.
alarms-none = Es ist kein Wecker gestellt.
timers-no-such = So einen Timer gibt es nicht, nur das hier: { $timers }.
timers-which = Es gibt mehrere: { $timers }; sag die Uhrzeit oder den Namen.
alarm-only-next = Ich kann nur den nächsten Termin auslassen: { $timer }.
timer-gone = Dieser Timer ist schon abgelaufen.
timer-ended = { $timer } ist schon abgelaufen.
timer-silenced = Gestoppt: { $timer }.
timers-still-running = { $timers } { $count ->
        [one] läuft
       *[other] laufen
    } noch.
timer-cancelled = Gelöscht: { $timer }.
timer-restored = Wiederhergestellt: { $timer }.
timer-too-short = { $timer } läuft nur noch { $left }.
timer-too-long = Ein Timer läuft höchstens sieben Tage; stell eine Erinnerung für ein Datum.
snoozed = Ich warte { $length } und melde mich dann wieder.
snooze-nothing = Es hat nichts geklingelt, was ich verschieben könnte.

stopwatch-started = Die Stoppuhr läuft.
stopwatch-none = Die Stoppuhr wurde nicht gestartet.
stopwatch-running = Die Stoppuhr zeigt { $length } und läuft.
stopwatch-standing = Die Stoppuhr steht und zeigt { $length }.
stopwatch-resumed = Die Stoppuhr zeigt { $length } und läuft weiter.
stopwatch-paused = Die Stoppuhr ist angehalten und zeigt { $length }.
stopwatch-stopped = Die Stoppuhr ist gestoppt und zeigt { $length }.
stopwatch-reset = Die Stoppuhr steht wieder auf null.
stopwatch-restored = Die Stoppuhr ist wieder wie vorher.
