microphone-muted = Il microfono è spento. Per riaccenderlo, tieni premuto il tasto per parlare e di' «riattiva il microfono». Se non hai un tasto, usa le impostazioni audio.
microphone-on = Il microfono è acceso.
microphone-none = Non c'è nessun microfono. Collegane uno, o sceglilo nelle impostazioni audio.
microphone-still-on = Il microfono è ancora acceso. Spegnilo nelle impostazioni audio.
microphone-still-muted = Il microfono è ancora spento. Riattivalo nelle impostazioni audio.

output-switched = Adesso l'audio esce da { $name }.
output-already = L'audio esce già da { $name }.
output-refused = Il server audio non ha voluto passare a { $name }. Prova dalle impostazioni audio.
output-gone = Il dispositivo { $name } non è più collegato.
output-none = Non è collegata nessuna uscita audio.
output-unknown = { $name ->
        [headphones] Non trovo le cuffie.
        [speakers] Non trovo gli altoparlanti.
        [hdmi] Non trovo un'uscita HDMI.
        [bluetooth] Non trovo un'uscita Bluetooth.
        [usb] Non trovo un'uscita USB.
       *[other] Non trovo un'uscita che si chiami { $name }.
    } { $count ->
        [one] C'è solo { $outputs }.
       *[other] Ci sono { $outputs }.
    }
