app-started = Ho avviato { $name }.
app-unknown = Non c'è nessuna applicazione che si chiami { $name }.
app-needs-terminal = { $name } ha bisogno di un terminale; installane uno, o indica il tuo in ~/.config/xdg-terminals.list
url-sent = Ho passato { $host } al browser.
url-unfit = Posso aprire solo indirizzi http e https.
search-sent = Cerco «{ $query }» nel browser.
search-empty = Dimmi cosa cercare.
folder-opened = Apro la cartella { $name }.
folder-home = Apro la tua cartella personale.
folder-unknown = Nella tua cartella personale non c'è nessuna cartella { $name }.

command-done = Fatto.
