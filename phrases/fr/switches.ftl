microphone-muted = Le micro est coupé. Pour le réactiver, maintiens la touche de parole et dis « réactive le micro ». Sans touche, passe par les réglages du son.
microphone-on = Le micro est activé.
microphone-none = Il n'y a pas de micro. Branches-en un, ou choisis-en un dans les réglages du son.
microphone-still-on = Le micro est toujours activé. Coupe-le dans les réglages du son.
microphone-still-muted = Le micro est toujours coupé. Réactive-le dans les réglages du son.

output-switched = Le son sort maintenant sur { $name }.
output-already = Le son sort déjà sur { $name }.
output-refused = Le serveur de son a refusé de passer sur { $name }. Essaie dans les réglages du son.
output-gone = La sortie { $name } n'est plus branchée.
output-none = Aucune sortie audio n'est branchée.
output-unknown = { $name ->
        [headphones] Je ne trouve pas de casque.
        [speakers] Je ne trouve pas de haut-parleurs.
        [hdmi] Je ne trouve pas de sortie HDMI.
        [bluetooth] Je ne trouve pas de sortie Bluetooth.
        [usb] Je ne trouve pas de sortie USB.
       *[other] Je ne trouve pas de sortie nommée { $name }.
    } { $count ->
        [one] Il y a seulement { $outputs }.
       *[other] Il y a { $outputs }.
    }
