app-started = { $name } ist gestartet.
app-unknown = Ein Programm namens { $name } ist nicht installiert.
app-needs-terminal = { $name } braucht ein Terminal; installiere eins oder trag deins hier ein: ~/.config/xdg-terminals.list
url-sent = Ich habe { $host } an den Browser geschickt.
url-unfit = Ich kann nur Adressen mit http oder https öffnen.
search-sent = Ich habe die Suche nach „{ $query }“ an den Browser geschickt.
search-empty = Sag, wonach ich suchen soll.
folder-opened = Ich öffne den Ordner { $name }.
folder-home = Ich öffne deinen persönlichen Ordner.
folder-unknown = In deinem persönlichen Ordner gibt es keinen Ordner { $name ->
        [downloads] Downloads
        [documents] Dokumente
        [pictures] Bilder
        [music] Musik
        [videos] Videos
        [desktop] Schreibtisch
       *[other] { $name }
    }.

command-done = Erledigt.
