app-started = { $name } is gestart.
app-unknown = Er is geen programma geïnstalleerd dat { $name } heet.
app-needs-terminal = { $name } heeft een terminal nodig; installeer er een, of zet die van jou in ~/.config/xdg-terminals.list
url-sent = Ik heb { $host } naar de browser gestuurd.
url-unfit = Ik kan alleen http- en https-adressen openen.
search-sent = Ik laat de browser zoeken naar “{ $query }”.
search-empty = Zeg waar ik naar moet zoeken.
folder-opened = Ik open de map { $name }.
folder-home = Ik open je persoonlijke map.
folder-unknown = In je persoonlijke map staat geen map { $name ->
        [documents] Documenten
        [pictures] Afbeeldingen
        [music] Muziek
        [videos] Video's
        [desktop] Bureaublad
       *[other] { $name }
    }.

command-done = Klaar.
