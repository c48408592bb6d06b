brightness = The brightness is { $percent } percent.
lock-asked = Asked the desktop to lock the screen.
power-suspend = Suspending.
power-hibernate = Hibernating.
power-reboot = Restarting.
power-off = Shutting down.

## The computer's state. Each clause can stand alone. Several are joined by commas, and the first gets a capital.

status = { $clauses }.
status-battery = { $state ->
        [charging] the battery is at { $percent } percent and charging
        [discharging] the battery is at { $percent } percent and discharging
        [not-charging] the battery is at { $percent } percent and not charging
        [full] the battery is at { $percent } percent and full
       *[unknown] the battery is at { $percent } percent
    }
status-memory = the memory is { $percent } percent full
status-disk = the disk has { $gigabytes } { $gigabytes ->
        [one] gigabyte
       *[other] gigabytes
    } free
status-load = the load is { $load }
status-no-battery = This computer has no battery.
status-part-unknown = The system does not tell that.
status-unknown = The system tells nothing about itself.
