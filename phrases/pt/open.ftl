app-started = Abri { $name }.
app-unknown = Não há nenhum programa instalado chamado { $name }.
app-needs-terminal = { $name } precisa de um terminal; instala um, ou indica qual usar em ~/.config/xdg-terminals.list
url-sent = Enviei { $host } para o navegador.
url-unfit = Só consigo abrir endereços http e https.
search-sent = Enviei a pesquisa "{ $query }" para o navegador.
search-empty = Diz o que devo pesquisar.
folder-opened = Vou abrir a pasta { $name }.
folder-home = Vou abrir a pasta pessoal.
folder-unknown = Na pasta pessoal não há nenhuma pasta { $name ->
        [downloads] de downloads
        [documents] de documentos
        [pictures] de imagens
        [music] de música
        [videos] de vídeos
        [desktop] da área de trabalho
       *[other] chamada { $name }
    }.

command-done = Feito.
