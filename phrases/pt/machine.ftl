brightness = O brilho está em { $percent } por cento.
lock-asked = Pedi ao sistema para bloquear a sessão.
power-suspend = Vou suspender.
power-hibernate = Vou hibernar.
power-reboot = Vou reiniciar.
power-off = Vou desligar.

status = { $clauses }.
status-battery = { $state ->
        [charging] a bateria está em { $percent } por cento e ligada ao carregador
        [discharging] a bateria está em { $percent } por cento e fora da tomada
        [not-charging] a bateria está em { $percent } por cento, sem carregar
        [full] a bateria está cheia, em { $percent } por cento
       *[unknown] a bateria está em { $percent } por cento
    }
status-memory = a memória está { $percent } por cento ocupada
status-disk = o disco tem { $gigabytes } { $gigabytes ->
        [one] gigabyte livre
       *[other] gigabytes livres
    }
status-load = a carga do sistema é { $load }
status-no-battery = Este computador não tem bateria.
status-part-unknown = O sistema não dá essa informação.
status-unknown = O sistema não dá nenhuma informação sobre si.
