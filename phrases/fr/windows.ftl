window-focused = Te voilà sur { $name }.
window-closed = J'ai fermé la fenêtre { $name }.
window-close-asked = J'ai demandé à { $name } de fermer sa fenêtre, qui est toujours ouverte.
window-normal = La fenêtre { $name } est à sa taille normale.
window-maximized = La fenêtre { $name } est agrandie.
window-minimized = La fenêtre { $name } est réduite.
window-fullscreen = { $name } est en plein écran.
window-moved = { $name } est sur l'espace de travail { $number }.
window-unchanged = Le bureau n'a rien changé pour { $name }.
window-not-found = Aucune fenêtre { $name } n'est ouverte.
window-none-focused = Aucune fenêtre n'est active.
window-gone = Cette fenêtre a été fermée.

workspace-reached = Voici l'espace de travail { $number }.
workspace-unchanged = Le bureau n'est pas passé à l'espace de travail { $number }.
workspace-first = C'est le premier espace de travail.
workspace-last = C'est le dernier espace de travail.
workspace-missing = { $count ->
        [one] Il n'y a qu'un espace de travail.
       *[other] Il n'y a que { $count } espaces de travail.
    }

gnome-focus = J'ai demandé à GNOME de passer sur { $name }.
gnome-close = J'ai demandé à la fenêtre de se fermer.
gnome-maximize = J'ai demandé à GNOME d'agrandir la fenêtre.
gnome-minimize = J'ai demandé à GNOME de réduire la fenêtre.
gnome-fullscreen = J'ai demandé à la fenêtre de passer en plein écran ou d'en sortir.
gnome-restore = J'ai demandé à GNOME de rendre à la fenêtre sa taille normale.
gnome-move = J'ai demandé à GNOME de déplacer la fenêtre sur l'espace de travail { $number }.
gnome-workspace = J'ai demandé à GNOME de passer à l'espace de travail { $number }.
gnome-workspace-next = J'ai demandé à GNOME de passer à l'espace de travail suivant.
gnome-workspace-previous = J'ai demandé à GNOME de passer à l'espace de travail précédent.
gnome-not-pinned = Sous GNOME, je ne peux passer qu'aux neuf premières applications du dash. Épingles-y { $name }.
gnome-only-focused = Sous GNOME, je ne peux faire ça qu'avec la fenêtre active. Passe d'abord sur { $name }.
gnome-no-shortcut = GNOME n'a pas de raccourci pour « { $action } ». Choisis-en un dans les Paramètres, sous Clavier.
