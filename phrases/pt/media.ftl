media-no-player = Não há nenhum reprodutor aberto.
media-not-running = O { $player } não está aberto.
media-nothing = Não há nada em reprodução.
media-not-playing = Não há nada em reprodução no { $player }.
media-playing-already = O { $player } já está em reprodução.
media-cannot = O { $player } não consegue fazer isso agora.
media-resumed = Retomei o { $player }.
media-paused = Pausei o { $player }.
media-next = Passei para a faixa seguinte no { $player }.
media-previous = Voltei à faixa anterior no { $player }.
media-stopped = Parei o { $player }.

media-track-by = { $state ->
        [paused] { $title }, de { $artist }, está em pausa no { $player }.
       *[playing] É { $title }, de { $artist }, no { $player }.
    }
media-track = { $state ->
        [paused] { $title } está em pausa no { $player }.
       *[playing] É { $title }, no { $player }.
    }
media-untitled-by = { $state ->
        [paused] Uma faixa sem título, de { $artist }, está em pausa no { $player }.
       *[playing] É uma faixa sem título, de { $artist }, no { $player }.
    }
media-untitled = { $state ->
        [paused] Uma faixa sem título está em pausa no { $player }.
       *[playing] É uma faixa sem título, no { $player }.
    }

seek-forward = Avancei { $length } no { $player }.
seek-back = Voltei { $length } no { $player }.
seek-start = Voltei ao início no { $player }.
seek-left-track = Isso passou do fim da faixa no { $player }.
seek-asked = Pedi ao { $player } para ir até lá, mas ele não diz onde está.
seek-unmoved = O { $player } não saiu do lugar.
seek-other-track = O { $player } já não está nessa faixa.
seek-zero = Diz quanto tempo, por exemplo 30 segundos.
