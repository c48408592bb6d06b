name-timer = il timer da { $length }
name-timer-labelled = il timer «{ $label }»
name-alarm = la sveglia che suona { $when }
name-reminder = il promemoria «{ $label }» previsto { $when }
name-timers = { $count } timer
name-alarms = { $count } sveglie

when-daily = ogni giorno alle { $time }
when-weekdays = nei giorni feriali alle { $time }
when-weekends = nel fine settimana alle { $time }
when-weekly = ogni { $weekdays } alle { $time }
when-monthly = il giorno { $day } di ogni mese alle { $time }
when-yearly = ogni { $day } alle { $time }

standing-running = ancora { $left } per { $timer }
standing-paused = { $timer } è in pausa, a { $left } dalla fine
standing-alarm = c'è { $timer }

timer-set = Timer da { $length } avviato.
timer-set-labelled = Timer «{ $label }» da { $length } avviato.
alarm-set = La sveglia suonerà { $when }.
reminder-set = Te lo ricordo { $when }: { $label }.
alarm-passed = Quell'ora è già passata; scegline una successiva.
timer-unsaved = { $reply }, ma il salvataggio non è riuscito e con un riavvio si perde tutto.
timers-too-many = Non posso tenere più di { $most } timer; annullane prima uno.
timers-none = Non c'è nessun timer attivo.
alarms-none = Non c'è nessuna sveglia.
timers-no-such = Quel timer non c'è, ho solo { $timers }.
timers-which = Ce n'è più di uno: { $timers }; dimmi l'ora o il nome.
alarm-only-next = Posso saltare solo la prossima volta: { $timer }.
timer-gone = Quel timer è già scaduto.
timer-ended = { $timer } ha già suonato.
timer-silenced = Ho fermato { $timer }.
timers-still-running = { $count ->
        [one] Resta
       *[other] Restano
    } ancora { $timers }.
timer-cancelled = Ho annullato { $timer }.
timer-restored = Ho ripristinato { $timer }.
timer-too-short = { $timer } scade già tra { $left }.
timer-too-long = Un timer può durare al massimo sette giorni; metti un promemoria con la data.
snoozed = Suonerà di nuovo tra { $length }.
snooze-nothing = Non è suonato niente da posticipare.

stopwatch-started = Il cronometro è partito.
stopwatch-none = Il cronometro non è stato avviato.
stopwatch-running = Il cronometro segna { $length } e sta andando.
stopwatch-standing = Il cronometro è fermo a { $length }.
stopwatch-resumed = Il cronometro riparte da { $length }.
stopwatch-paused = Il cronometro è in pausa a { $length }.
stopwatch-stopped = Il cronometro si è fermato a { $length }.
stopwatch-reset = Ho azzerato il cronometro.
stopwatch-restored = Il cronometro è tornato com'era.
