brightness = Luminosità: { $percent } per cento.
lock-asked = Ho chiesto di bloccare lo schermo.
power-suspend = Sospendo il computer.
power-hibernate = Iberno il computer.
power-reboot = Riavvio il computer.
power-off = Spengo il computer.

status = { $clauses }.
status-battery = { $state ->
        [charging] la batteria segna { $percent } per cento ed è in carica
        [discharging] la batteria segna { $percent } per cento e si sta scaricando
        [not-charging] la batteria segna { $percent } per cento e non è in carica
        [full] la batteria segna { $percent } per cento ed è carica
       *[unknown] la batteria segna { $percent } per cento
    }
status-memory = la memoria in uso segna { $percent } per cento
status-disk = il disco ha { $gigabytes } gigabyte { $gigabytes ->
        [one] libero
       *[other] liberi
    }
status-load = il carico è { $load }
status-no-battery = Questo computer non ha la batteria.
status-part-unknown = Il sistema non dà questa informazione.
status-unknown = Il sistema non dà informazioni sul suo stato.
