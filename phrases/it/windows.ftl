window-focused = Ecco { $name }.
window-closed = Ho chiuso la finestra di { $name }.
window-close-asked = Ho chiesto a { $name } di chiudere la finestra, ma è ancora aperta.
window-normal = La finestra di { $name } ha le dimensioni normali.
window-maximized = Ho ingrandito { $name }.
window-minimized = Ho ridotto a icona { $name }.
window-fullscreen = { $name } è a schermo intero.
window-moved = { $name } è nell'area di lavoro { $number }.
window-unchanged = Il desktop non ha cambiato niente per { $name }.
window-not-found = Non c'è nessuna finestra aperta di { $name }.
window-none-focused = Non c'è nessuna finestra attiva.
window-gone = Quella finestra è stata chiusa.

workspace-reached = Sei nell'area di lavoro { $number }.
workspace-unchanged = Il desktop non è passato all'area di lavoro { $number }.
workspace-first = Questa è la prima area di lavoro.
workspace-last = Questa è l'ultima area di lavoro.
workspace-missing = { $count ->
        [one] C'è una sola area di lavoro.
       *[other] Ci sono solo { $count } aree di lavoro.
    }

gnome-focus = Ho chiesto a GNOME di passare a { $name }.
gnome-close = Ho chiesto alla finestra di chiudersi.
gnome-maximize = Ho chiesto a GNOME di ingrandire la finestra.
gnome-minimize = Ho chiesto a GNOME di ridurre a icona la finestra.
gnome-fullscreen = Ho chiesto alla finestra di attivare o togliere lo schermo intero.
gnome-restore = Ho chiesto a GNOME di ripristinare la finestra.
gnome-move = Ho chiesto a GNOME di spostare la finestra nell'area di lavoro { $number }.
gnome-workspace = Ho chiesto a GNOME di passare all'area di lavoro { $number }.
gnome-workspace-next = Ho chiesto a GNOME di passare all'area di lavoro successiva.
gnome-workspace-previous = Ho chiesto a GNOME di passare all'area di lavoro precedente.
gnome-not-pinned = Su GNOME posso passare solo alle prime nove applicazioni della dash. Aggiungi lì { $name }.
gnome-only-focused = Su GNOME posso farlo solo con la finestra attiva. Passa prima a { $name }.
gnome-no-shortcut = GNOME non ha una scorciatoia per «{ $action }». Impostane una in Impostazioni, alla voce Tastiera.
