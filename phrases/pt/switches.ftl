microphone-muted = O microfone está silenciado. Para reativar, segura a tecla de falar e diz "liga o microfone". Se não houver tecla, usa as configurações de som.
microphone-on = O microfone está ligado.
microphone-none = Não há nenhum microfone. Liga um, ou escolhe um nas configurações de som.
microphone-still-on = O microfone continua ligado. Dá para silenciar nas configurações de som.
microphone-still-muted = O microfone continua silenciado. Dá para reativar nas configurações de som.

output-switched = O som agora sai por { $name }.
output-already = O som já sai por { $name }.
output-refused = O servidor de som não quis mudar para { $name }. Tenta nas configurações de som.
output-gone = A saída { $name } já não está ligada.
output-none = Não há nenhuma saída de som ligada.
output-unknown = { $name ->
        [headphones] Não encontro fones.
        [speakers] Não encontro alto-falantes.
        [hdmi] Não encontro nenhuma saída HDMI.
        [bluetooth] Não encontro nenhuma saída Bluetooth.
        [usb] Não encontro nenhuma saída USB.
       *[other] Não encontro nenhuma saída chamada { $name }.
    } { $count ->
        [one] Só há { $outputs }.
       *[other] Há { $outputs }.
    }
