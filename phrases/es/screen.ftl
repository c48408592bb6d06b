quiet-on = Modo no molestar activado.
quiet-on-for-all = Modo no molestar activado. También oculta mis preguntas y los temporizadores.
quiet-off = Modo no molestar desactivado.
quiet-unchanged = El escritorio no cambió el modo no molestar.

screenshot-saved = Captura guardada en { $folder }.
screenshot-deleted = Captura borrada.
screenshot-changed = La captura se modificó o se movió, así que no la toco.
screenshot-refused = El escritorio no me dio la captura. Permítelo cuando te pregunte, o en los ajustes de privacidad.
