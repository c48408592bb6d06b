microphone-muted = Micrófono silenciado. Para recuperarlo, mantén pulsada la tecla de hablar y di «activa el micrófono». Si no tienes tecla, usa los ajustes de sonido.
microphone-on = El micrófono está activado.
microphone-none = No hay micrófono. Conecta uno, o elígelo en los ajustes de sonido.
microphone-still-on = El micrófono sigue activado. Siléncialo en los ajustes de sonido.
microphone-still-muted = El micrófono sigue silenciado. Actívalo en los ajustes de sonido.

output-switched = Ahora el sonido sale por { $name }.
output-already = El sonido ya sale por { $name }.
output-refused = El servidor de sonido no quiso cambiar a { $name }. Prueba en los ajustes de sonido.
output-gone = Ya no hay conexión con { $name }.
output-none = No hay ninguna salida de sonido conectada.
output-unknown = { $name ->
        [headphones] No encuentro auriculares.
        [speakers] No encuentro altavoces.
        [hdmi] No encuentro ninguna salida HDMI.
        [bluetooth] No encuentro ninguna salida Bluetooth.
        [usb] No encuentro ninguna salida USB.
       *[other] No encuentro ninguna salida que se llame { $name }.
    } { $count ->
        [one] Solo tienes { $outputs }.
       *[other] Tienes { $outputs }.
    }
