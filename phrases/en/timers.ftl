## Names, which other replies take as $timer or $timers. $when is one of the `when-` messages.

name-timer = the timer for { $length }
name-timer-labelled = the { $label } timer
name-alarm = the alarm { $when }
name-reminder = the reminder “{ $label }” { $when }
name-timers = { $count } timers
name-alarms = { $count } alarms

when-daily = every day at { $time }
when-weekdays = on weekdays at { $time }
when-weekends = on weekends at { $time }
when-weekly = every { $weekdays } at { $time }
when-monthly = on day { $day } of every month at { $time }
when-yearly = every year on { $day } at { $time }

## How one stands. Several are joined by semicolons, so these have no full stop.

standing-running = { $left } left on { $timer }
standing-paused = { $timer } is paused, with { $left } left
standing-alarm = there is { $timer }

## Whole replies. Their first letter is made a capital.

timer-set = Timer set for { $length }.
timer-set-labelled = Timer for { $label } set for { $length }.
alarm-set = The alarm will ring { $when }.
reminder-set = I will remind you { $when }: { $label }.
alarm-passed = That time has passed; say a later one.
# $reply is one of the four above, without its full stop.
timer-unsaved = { $reply }, but it could not be saved and will not survive a restart.
timers-too-many = No more than { $most } timers can run; cancel one first.
timers-none = No timer is running.
alarms-none = No alarm is set.
timers-no-such = There is no such timer, only { $timers }.
timers-which = That could be { $timers }; say its time or its name.
alarm-only-next = I can only leave out the next day of { $timer }.
timer-gone = That timer has ended already.
timer-ended = { $timer } has ended already.
timer-silenced = Stopped { $timer }.
timers-still-running = { $timers } { $count ->
        [one] is
       *[other] are
    } still running.
timer-cancelled = Cancelled { $timer }.
timer-restored = Restored { $timer }.
timer-too-short = There is only { $left } left on { $timer }.
timer-too-long = A timer can run for seven days at most; set a reminder for a date.
snoozed = Snoozed for { $length }.
snooze-nothing = Nothing has gone off that I could snooze.

stopwatch-started = The stopwatch is running.
stopwatch-none = The stopwatch has not been started.
stopwatch-running = The stopwatch is at { $length }, and running.
stopwatch-standing = The stopwatch stands at { $length }.
stopwatch-resumed = The stopwatch goes on from { $length }.
stopwatch-paused = The stopwatch is paused at { $length }.
stopwatch-stopped = The stopwatch stopped at { $length }.
stopwatch-reset = The stopwatch is back at zero.
stopwatch-restored = The stopwatch is as it was.
