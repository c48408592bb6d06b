microphone-muted = De microfoon staat uit. Om hem weer aan te zetten, houd je de spreektoets ingedrukt en zeg je “zet de microfoon aan”. Zonder toets kan het in de geluidsinstellingen.
microphone-on = De microfoon staat aan.
microphone-none = Er is geen microfoon. Sluit er een aan, of kies er een in de geluidsinstellingen.
microphone-still-on = De microfoon staat nog aan. Zet hem uit in de geluidsinstellingen.
microphone-still-muted = De microfoon staat nog uit. Zet hem aan in de geluidsinstellingen.

output-switched = Het geluid gaat nu naar { $name }.
output-already = Het geluid gaat al naar { $name }.
output-refused = De geluidsserver wilde niet overschakelen naar { $name }. Probeer het in de geluidsinstellingen.
output-gone = { $name } is niet meer aangesloten.
output-none = Er is geen geluidsuitgang aangesloten.
output-unknown = { $name ->
        [headphones] Ik vind geen koptelefoon.
        [speakers] Ik vind geen luidsprekers.
        [hdmi] Ik vind geen HDMI-uitgang.
        [bluetooth] Ik vind geen bluetoothuitgang.
        [usb] Ik vind geen USB-uitgang.
       *[other] Ik vind geen uitgang die { $name } heet.
    } { $count ->
        [one] Er is alleen { $outputs }.
       *[other] Je kunt kiezen uit { $outputs }.
    }
