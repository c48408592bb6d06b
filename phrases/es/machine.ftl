brightness = El brillo está al { $percent } por ciento.
lock-asked = Le pedí al escritorio que bloquee la pantalla.
power-suspend = Suspendiendo el equipo.
power-hibernate = Hibernando el equipo.
power-reboot = Reiniciando el equipo.
power-off = Apagando el equipo.

status = { $clauses }.
status-battery = { $state ->
        [charging] la batería está al { $percent } por ciento y cargando
        [discharging] la batería está al { $percent } por ciento y descargándose
        [not-charging] la batería está al { $percent } por ciento y no está cargando
        [full] la batería está llena, al { $percent } por ciento
       *[unknown] la batería está al { $percent } por ciento
    }
status-memory = la memoria está ocupada al { $percent } por ciento
status-disk = el disco tiene { $gigabytes ->
        [one] un giga libre
       *[other] { $gigabytes } gigas libres
    }
status-load = la carga del sistema es de { $load }
status-no-battery = Este equipo no tiene batería.
status-part-unknown = El sistema no da ese dato.
status-unknown = El sistema no da ningún dato sobre su estado.
