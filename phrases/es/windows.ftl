window-focused = Ya estás en { $name }.
window-closed = Cerré la ventana de { $name }.
window-close-asked = Le pedí a { $name } que cierre su ventana, pero sigue abierta.
window-normal = La ventana de { $name } tiene su tamaño normal.
window-maximized = Ventana de { $name } maximizada.
window-minimized = Ventana de { $name } minimizada.
window-fullscreen = { $name } está en pantalla completa.
window-moved = { $name } está en el escritorio { $number }.
window-unchanged = El escritorio no hizo eso con { $name }.
window-not-found = No hay ninguna ventana de { $name } abierta.
window-none-focused = No hay ninguna ventana activa.
window-gone = Esa ventana ya se cerró.

workspace-reached = Estás en el escritorio { $number }.
workspace-unchanged = No se pudo pasar al escritorio { $number }.
workspace-first = Este es el primer escritorio.
workspace-last = Este es el último escritorio.
workspace-missing = { $count ->
        [one] Solo hay un escritorio.
       *[other] Solo hay { $count } escritorios.
    }

gnome-focus = Le pedí a GNOME que cambie a { $name }.
gnome-close = Le pedí a la ventana que se cierre.
gnome-maximize = Le pedí a GNOME que maximice la ventana.
gnome-minimize = Le pedí a GNOME que minimice la ventana.
gnome-fullscreen = Le pedí a la ventana que active o quite la pantalla completa.
gnome-restore = Le pedí a GNOME que restaure la ventana.
gnome-move = Le pedí a GNOME que mueva la ventana al escritorio { $number }.
gnome-workspace = Le pedí a GNOME que pase al escritorio { $number }.
gnome-workspace-next = Le pedí a GNOME que pase al escritorio siguiente.
gnome-workspace-previous = Le pedí a GNOME que pase al escritorio anterior.
gnome-not-pinned = En GNOME solo puedo cambiar a las nueve primeras aplicaciones del tablero. Fija { $name } ahí.
gnome-only-focused = En GNOME solo puedo hacer eso con la ventana activa. Cambia primero a { $name }.
gnome-no-shortcut = GNOME no tiene atajo para «{ $action }». Asígnale uno en Configuración, en Teclado.
