media-no-player = Er staat geen mediaspeler open.
media-not-running = { $player } staat niet open.
media-nothing = Er speelt niets.
media-not-playing = { $player } speelt niets af.
media-playing-already = { $player } speelt al.
media-cannot = Dat kan { $player } nu niet.
media-resumed = { $player } speelt weer.
media-paused = { $player } staat op pauze.
media-next = Volgende nummer in { $player }.
media-previous = Vorige nummer in { $player }.
media-stopped = { $player } is gestopt.

media-track-by = { $state ->
        [paused] { $title } van { $artist } staat op pauze in { $player }.
       *[playing] Je hoort { $title } van { $artist }, in { $player }.
    }
media-track = { $state ->
        [paused] { $title } staat op pauze in { $player }.
       *[playing] Je hoort { $title }, in { $player }.
    }
media-untitled-by = { $state ->
        [paused] Iets zonder titel van { $artist } staat op pauze in { $player }.
       *[playing] Je hoort iets zonder titel van { $artist }, in { $player }.
    }
media-untitled = { $state ->
        [paused] Iets zonder titel staat op pauze in { $player }.
       *[playing] Je hoort iets zonder titel, in { $player }.
    }

seek-forward = { $length } doorgespoeld in { $player }.
seek-back = { $length } teruggespoeld in { $player }.
seek-start = Terug naar het begin in { $player }.
seek-left-track = Dat was voorbij het einde van het nummer in { $player }.
seek-asked = Ik heb { $player } gevraagd te spoelen, maar kan niet zien of dat gelukt is.
seek-unmoved = { $player } heeft niet gespoeld.
seek-other-track = { $player } is niet meer bij dat nummer.
seek-zero = Zeg hoe ver ik moet spoelen, bijvoorbeeld 30 seconden.
