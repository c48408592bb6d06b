name-timer = le minuteur de { $length }
name-timer-labelled = le minuteur « { $label } »
name-alarm = l'alarme prévue { $when }
name-reminder = le rappel « { $label } » prévu { $when }
name-timers = { $count } minuteurs
name-alarms = { $count } alarmes

when-daily = tous les jours à { $time }
when-weekdays = en semaine à { $time }
when-weekends = le week-end à { $time }
when-weekly = chaque { $weekdays } à { $time }
when-monthly = le { $day ->
        [1] 1er
       *[other] { $day }
    } de chaque mois à { $time }
when-yearly = chaque année le { $day } à { $time }

standing-running = il reste { $left } sur { $timer }
standing-paused = { $timer } est en pause, il lui reste { $left }
standing-alarm = il y a { $timer }

timer-set = Minuteur lancé pour { $length }.
timer-set-labelled = Minuteur « { $label } » lancé pour { $length }.
alarm-set = L'alarme sonnera { $when }.
reminder-set = Je te le rappellerai { $when } : { $label }.
alarm-passed = Cette heure est déjà passée ; choisis une heure plus tardive.
timer-unsaved = { $reply }, mais l'enregistrement a échoué et ce sera perdu au redémarrage.
timers-too-many = Il ne peut pas y avoir plus de { $most } minuteurs ; annules-en un d'abord.
timers-none = Aucun minuteur n'est en cours.
alarms-none = Aucune alarme n'est prévue.
timers-no-such = Je ne trouve pas ce minuteur, il y a seulement { $timers }.
timers-which = Il y en a plusieurs : { $timers }; dis son heure ou son nom.
alarm-only-next = Je ne peux sauter que la prochaine fois : { $timer }.
timer-gone = Ce minuteur est déjà terminé.
timer-ended = { $timer } a déjà sonné.
timer-silenced = J'ai arrêté { $timer }.
timers-still-running = { $timers } { $count ->
        [one] est
       *[other] sont
    } toujours en cours.
timer-cancelled = J'ai annulé { $timer }.
timer-restored = J'ai remis { $timer }.
timer-too-short = Il reste seulement { $left } sur { $timer }.
timer-too-long = Un minuteur dure sept jours au plus ; mets plutôt un rappel à une date.
snoozed = Ça sonnera de nouveau dans { $length }.
snooze-nothing = Rien n'a sonné, il n'y a rien à reporter.

stopwatch-started = Le chrono est lancé.
stopwatch-none = Le chrono n'a pas été lancé.
stopwatch-running = Le chrono en est à { $length }, et il tourne.
stopwatch-standing = Le chrono est arrêté à { $length }.
stopwatch-resumed = Le chrono repart de { $length }.
stopwatch-paused = Le chrono est en pause à { $length }.
stopwatch-stopped = Chrono arrêté à { $length }.
stopwatch-reset = Le chrono est remis à zéro.
stopwatch-restored = Le chrono est de nouveau comme avant.
