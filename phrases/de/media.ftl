media-no-player = Es läuft kein Player.
media-not-running = { $player } ist nicht gestartet.
media-nothing = Es läuft gerade nichts.
media-not-playing = { $player } spielt gerade nichts.
media-playing-already = { $player } spielt schon.
media-cannot = Das kann { $player } gerade nicht.
media-resumed = { $player } spielt weiter.
media-paused = { $player } ist pausiert.
media-next = Nächster Titel in { $player }.
media-previous = Ein Titel zurück in { $player }.
media-stopped = { $player } ist gestoppt.

media-track-by = { $state ->
        [paused] { $title } von { $artist } ist in { $player } pausiert.
       *[playing] In { $player } läuft { $title } von { $artist }.
    }
media-track = { $state ->
        [paused] { $title } ist in { $player } pausiert.
       *[playing] In { $player } läuft { $title }.
    }
media-untitled-by = { $state ->
        [paused] Etwas ohne Titel von { $artist } ist in { $player } pausiert.
       *[playing] In { $player } läuft etwas ohne Titel von { $artist }.
    }
media-untitled = { $state ->
        [paused] Etwas ohne Titel ist in { $player } pausiert.
       *[playing] In { $player } läuft etwas ohne Titel.
    }

seek-forward = In { $player } { $length } vorgespult.
seek-back = In { $player } { $length } zurückgespult.
seek-start = In { $player } zurück an den Anfang gespult.
seek-left-track = Das ging in { $player } über das Ende des Titels hinaus.
seek-asked = { $player } soll dorthin springen, meldet aber keine Position.
seek-unmoved = { $player } hat nicht gespult.
seek-other-track = { $player } ist nicht mehr bei diesem Titel.
seek-zero = Sag, wie weit, zum Beispiel 30 Sekunden.
