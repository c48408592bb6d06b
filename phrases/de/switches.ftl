microphone-muted = Das Mikrofon ist stumm. Um es wieder einzuschalten, halte die Sprechtaste gedrückt und sag „Mikrofon wieder an“. Ohne Taste geht es in den Toneinstellungen.
microphone-on = Das Mikrofon ist an.
microphone-none = Es gibt kein Mikrofon. Schließ eins an oder wähle eins in den Toneinstellungen.
microphone-still-on = Das Mikrofon ist noch an. Schalte es in den Toneinstellungen stumm.
microphone-still-muted = Das Mikrofon ist noch stumm. Schalte es in den Toneinstellungen ein.

output-switched = Der Ton läuft jetzt über { $name }.
output-already = Der Ton läuft schon über { $name }.
output-refused = Der Soundserver wollte nicht auf { $name } umschalten. Versuch es in den Toneinstellungen.
output-gone = { $name } ist nicht mehr verbunden.
output-none = Es ist kein Tonausgang verbunden.
output-unknown = { $name ->
        [headphones] Ich finde keine Kopfhörer.
        [speakers] Ich finde keine Lautsprecher.
        [hdmi] Ich finde keinen HDMI-Ausgang.
        [bluetooth] Ich finde keinen Bluetooth-Ausgang.
        [usb] Ich finde keinen USB-Ausgang.
       *[other] Ich finde keinen Ausgang namens { $name }.
    } { $count ->
        [one] Es gibt nur { $outputs }.
       *[other] Es gibt { $outputs }.
    }
