quiet-on = Le mode Ne pas déranger est activé.
quiet-on-for-all = Le mode Ne pas déranger est activé. Il masque aussi mes questions et mes minuteurs.
quiet-off = Le mode Ne pas déranger est désactivé.
quiet-unchanged = Le bureau n'a pas changé le mode Ne pas déranger.

screenshot-saved = La capture d'écran est enregistrée dans { $folder }.
screenshot-deleted = J'ai supprimé la capture d'écran.
screenshot-changed = La capture d'écran a été modifiée ou déplacée, je n'y ai donc pas touché.
screenshot-refused = Le bureau n'a pas fourni de capture d'écran. Autorise-la quand il le demande, ou dans ses réglages de confidentialité.
