app-started = J'ai lancé { $name }.
app-unknown = Aucune application installée ne s'appelle { $name }.
app-needs-terminal = { $name } a besoin d'un terminal ; installes-en un, ou indique le tien dans ~/.config/xdg-terminals.list
url-sent = J'ai envoyé { $host } au navigateur.
url-unfit = Je ne peux ouvrir que des adresses http et https.
search-sent = J'ai envoyé la recherche « { $query } » au navigateur.
search-empty = Dis-moi quoi chercher.
folder-opened = J'ouvre le dossier { $name }.
folder-home = J'ouvre ton dossier personnel.
folder-unknown = Ton dossier personnel n'a pas de dossier { $name ->
        [downloads] Téléchargements
        [documents] Documents
        [pictures] Images
        [music] Musique
        [videos] Vidéos
        [desktop] Bureau
       *[other] { $name }
    }.

command-done = C'est fait.
