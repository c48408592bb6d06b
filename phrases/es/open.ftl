app-started = Abriendo { $name }.
app-unknown = No hay ninguna aplicación instalada que se llame { $name }.
app-needs-terminal = { $name } necesita una terminal; instala una, o indica la tuya en ~/.config/xdg-terminals.list
url-sent = Abriendo { $host } en el navegador.
url-unfit = Solo puedo abrir direcciones http y https.
search-sent = Buscando «{ $query }» en el navegador.
search-empty = Dime qué quieres buscar.
folder-opened = Abriendo la carpeta { $name }.
folder-home = Abriendo tu carpeta personal.
folder-unknown = En tu carpeta personal no hay ninguna carpeta { $name ->
        [downloads] de descargas
        [documents] de documentos
        [pictures] de imágenes
        [music] de música
        [videos] de vídeos
        [desktop] de escritorio
       *[other] que se llame { $name }
    }.

command-done = Listo.
