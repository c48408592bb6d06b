window-focused = Mudei para { $name }.
window-closed = Fechei a janela de { $name }.
window-close-asked = Pedi a { $name } para fechar a janela, mas ela continua aberta.
window-normal = A janela de { $name } está no tamanho normal.
window-maximized = A janela de { $name } está maximizada.
window-minimized = A janela de { $name } está minimizada.
window-fullscreen = { $name } ocupa agora o monitor inteiro.
window-moved = { $name } está na área de trabalho { $number }.
window-unchanged = O sistema não fez isso com { $name }.
window-not-found = Não há nenhuma janela de { $name } aberta.
window-none-focused = Nenhuma janela tem o foco.
window-gone = Essa janela já foi fechada.

workspace-reached = Esta é a área de trabalho { $number }.
workspace-unchanged = O sistema não mudou para a área de trabalho { $number }.
workspace-first = Esta é a primeira área de trabalho.
workspace-last = Esta é a última área de trabalho.
workspace-missing = { $count ->
        [one] Só há uma área de trabalho.
       *[other] Só há { $count } áreas de trabalho.
    }

gnome-focus = Pedi ao GNOME para mudar para { $name }.
gnome-close = Pedi para fechar a janela.
gnome-maximize = Pedi ao GNOME para maximizar a janela.
gnome-minimize = Pedi ao GNOME para minimizar a janela.
gnome-fullscreen = Pedi à janela para ocupar o monitor inteiro, ou deixar de ocupar.
gnome-restore = Pedi ao GNOME para restaurar a janela.
gnome-move = Pedi ao GNOME para mover a janela para a área de trabalho { $number }.
gnome-workspace = Pedi ao GNOME para ir para a área de trabalho { $number }.
gnome-workspace-next = Pedi ao GNOME para ir para a área de trabalho seguinte.
gnome-workspace-previous = Pedi ao GNOME para ir para a área de trabalho anterior.
gnome-not-pinned = No GNOME, só consigo mudar para os nove primeiros programas dos favoritos. Fixa { $name } lá.
gnome-only-focused = No GNOME, só consigo fazer isso com a janela em foco. Muda primeiro para { $name }.
gnome-no-shortcut = O GNOME não tem atalho para "{ $action }". Define um nas configurações, em Teclado.
