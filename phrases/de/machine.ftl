brightness = Die Helligkeit steht auf { $percent } Prozent.
lock-asked = Ich lasse den Bildschirm sperren.
power-suspend = Der Rechner geht in Bereitschaft.
power-hibernate = Der Rechner geht in den Ruhezustand.
power-reboot = Der Rechner startet neu.
power-off = Der Rechner fährt herunter.

status = { $clauses }.
status-battery = { $state ->
        [charging] der Akku ist bei { $percent } Prozent und lädt
        [discharging] der Akku ist bei { $percent } Prozent und entlädt sich
        [not-charging] der Akku ist bei { $percent } Prozent und lädt nicht
        [full] der Akku ist mit { $percent } Prozent voll
       *[unknown] der Akku ist bei { $percent } Prozent
    }
status-memory = der Arbeitsspeicher ist zu { $percent } Prozent belegt
status-disk = auf der Festplatte { $gigabytes ->
        [one] ist ein
       *[other] sind { $gigabytes }
    } Gigabyte frei
status-load = die Last liegt bei { $load }
status-no-battery = Dieser Rechner hat keinen Akku.
status-part-unknown = Das verrät das System nicht.
status-unknown = Das System verrät nichts über sich.
