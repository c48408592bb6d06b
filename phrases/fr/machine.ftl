brightness = La luminosité est à { $percent } pour cent.
lock-asked = J'ai demandé le verrouillage de l'écran.
power-suspend = Mise en veille.
power-hibernate = Mise en veille prolongée.
power-reboot = Je redémarre l'ordinateur.
power-off = J'éteins l'ordinateur.

status = { $clauses }.
status-battery = { $state ->
        [charging] la batterie est à { $percent } pour cent et se recharge
        [discharging] la batterie est à { $percent } pour cent et se décharge
        [not-charging] la batterie est à { $percent } pour cent et ne se recharge pas
        [full] la batterie est pleine, à { $percent } pour cent
       *[unknown] la batterie est à { $percent } pour cent
    }
status-memory = la mémoire est utilisée à { $percent } pour cent
status-disk = il reste { $gigabytes } { $gigabytes ->
        [one] gigaoctet
       *[other] gigaoctets
    } sur le disque
status-load = la charge est de { $load }
status-no-battery = Cet ordinateur n'a pas de batterie.
status-part-unknown = Le système ne l'indique pas.
status-unknown = Le système ne dit rien de son état.
