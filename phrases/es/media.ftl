media-no-player = No hay ningún reproductor abierto.
media-not-running = { $player } no está abierto.
media-nothing = No está sonando nada.
media-not-playing = { $player } no está reproduciendo nada.
media-playing-already = { $player } ya está sonando.
media-cannot = { $player } no puede hacer eso ahora.
media-resumed = { $player } vuelve a sonar.
media-paused = { $player } en pausa.
media-next = Siguiente pista en { $player }.
media-previous = Pista anterior en { $player }.
media-stopped = Detuve { $player }.

media-track-by = { $state ->
        [paused] { $title }, de { $artist }, está en pausa en { $player }.
       *[playing] Suena { $title }, de { $artist }, en { $player }.
    }
media-track = { $state ->
        [paused] { $title } está en pausa en { $player }.
       *[playing] Suena { $title } en { $player }.
    }
media-untitled-by = { $state ->
        [paused] Hay algo sin título, de { $artist }, en pausa en { $player }.
       *[playing] Suena algo sin título, de { $artist }, en { $player }.
    }
media-untitled = { $state ->
        [paused] Hay algo sin título en pausa en { $player }.
       *[playing] Suena algo sin título en { $player }.
    }

seek-forward = Adelanté { $length } en { $player }.
seek-back = Retrocedí { $length } en { $player }.
seek-start = Volví al principio en { $player }.
seek-left-track = Con eso se acabó la pista en { $player }.
seek-asked = Se lo pedí a { $player }, pero no dice por dónde va.
seek-unmoved = { $player } no se movió.
seek-other-track = { $player } ya no está en esa pista.
seek-zero = Dime cuánto, por ejemplo 30 segundos.
