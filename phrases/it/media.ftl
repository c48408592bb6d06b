media-no-player = Non c'è nessun lettore aperto.
media-not-running = { $player } non è aperto.
media-nothing = Non c'è niente in riproduzione.
media-not-playing = { $player } non sta riproducendo niente.
media-playing-already = { $player } è già in riproduzione.
media-cannot = Adesso { $player } non può farlo.
media-resumed = Ho fatto ripartire { $player }.
media-paused = Ho messo in pausa { $player }.
media-next = Brano successivo su { $player }.
media-previous = Brano precedente su { $player }.
media-stopped = Ho fermato { $player }.

media-track-by = { $state ->
        [paused] { $title } di { $artist } è in pausa su { $player }.
       *[playing] Stai ascoltando { $title } di { $artist } su { $player }.
    }
media-track = { $state ->
        [paused] { $title } è in pausa su { $player }.
       *[playing] Stai ascoltando { $title } su { $player }.
    }
media-untitled-by = { $state ->
        [paused] Un brano senza titolo di { $artist } è in pausa su { $player }.
       *[playing] Stai ascoltando un brano senza titolo di { $artist } su { $player }.
    }
media-untitled = { $state ->
        [paused] Un brano senza titolo è in pausa su { $player }.
       *[playing] Stai ascoltando un brano senza titolo su { $player }.
    }

seek-forward = Avanti di { $length } su { $player }.
seek-back = Indietro di { $length } su { $player }.
seek-start = Di nuovo dall'inizio su { $player }.
seek-left-track = Così siamo oltre la fine del brano su { $player }.
seek-asked = Ho chiesto a { $player } di andarci, ma non dice a che punto è.
seek-unmoved = { $player } non si è mosso.
seek-other-track = { $player } non è più su quel brano.
seek-zero = Dimmi di quanto, per esempio 30 secondi.
