media-no-player = Aucun lecteur n'est ouvert.
media-not-running = { $player } n'est pas ouvert.
media-nothing = Rien n'est en lecture.
media-not-playing = { $player } ne joue rien.
media-playing-already = { $player } est déjà en lecture.
media-cannot = { $player } ne peut pas faire ça pour l'instant.
media-resumed = La lecture reprend sur { $player }.
media-paused = { $player } est en pause.
media-next = Morceau suivant sur { $player }.
media-previous = Morceau précédent sur { $player }.
media-stopped = Lecture arrêtée sur { $player }.

media-track-by = { $state ->
        [paused] { $title }, de { $artist }, est en pause sur { $player }.
       *[playing] C'est { $title }, de { $artist }, sur { $player }.
    }
media-track = { $state ->
        [paused] { $title } est en pause sur { $player }.
       *[playing] C'est { $title }, sur { $player }.
    }
media-untitled-by = { $state ->
        [paused] Un morceau sans titre, de { $artist }, est en pause sur { $player }.
       *[playing] C'est un morceau sans titre, de { $artist }, sur { $player }.
    }
media-untitled = { $state ->
        [paused] Un morceau sans titre est en pause sur { $player }.
       *[playing] C'est un morceau sans titre, sur { $player }.
    }

seek-forward = J'ai avancé de { $length } sur { $player }.
seek-back = J'ai reculé de { $length } sur { $player }.
seek-start = Retour au début sur { $player }.
seek-left-track = On a dépassé la fin du morceau sur { $player }.
seek-asked = J'ai demandé à { $player } d'y aller, mais il ne dit pas où il en est.
seek-unmoved = { $player } n'a pas bougé.
seek-other-track = { $player } n'est plus sur ce morceau.
seek-zero = Dis-moi de combien, par exemple 30 secondes.
