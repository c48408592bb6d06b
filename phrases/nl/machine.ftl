brightness = De helderheid staat op { $percent } procent.
lock-asked = Ik heb de desktop gevraagd het scherm te vergrendelen.
power-suspend = De computer gaat in slaapstand.
power-hibernate = De computer gaat in sluimerstand.
power-reboot = De computer start opnieuw op.
power-off = De computer gaat uit.

status = { $clauses }.
status-battery = { $state ->
        [charging] de accu staat op { $percent } procent en laadt op
        [discharging] de accu staat op { $percent } procent en loopt leeg
        [not-charging] de accu staat op { $percent } procent en laadt niet op
        [full] de accu staat op { $percent } procent en is vol
       *[unknown] de accu staat op { $percent } procent
    }
status-memory = het geheugen zit voor { $percent } procent vol
status-disk = op de schijf is nog { $gigabytes } gigabyte vrij
status-load = de belasting is { $load }
status-no-battery = Deze computer heeft geen accu.
status-part-unknown = Dat geeft het systeem niet door.
status-unknown = Het systeem geeft niets over zichzelf door.
