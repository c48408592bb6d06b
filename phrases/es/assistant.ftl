quoted = «{ $text }»
help = { $count ->
        [0] No hay ninguna herramienta disponible; `sttctl tools` te dice por qué.
       *[other] Puedes decirme cosas como { $examples }. Con `sttctl phrases` ves el resto.
    }
not-understood = Oí «{ $heard }», pero no conozco esa orden; con `sttctl phrases` ves lo que puedes decir
repeat-nothing = No hay nada que repetir.

approve-run = ¿Ejecuto { $tool }{ $values }?
approve-undo = ¿Deshago { $tool }{ $values }?
approve-unread = y más cosas que no voy a leer
approve-refused = No se dio permiso, así que no lo hice.
approve-unanswered = No oí un sí, así que no lo hice.

undone = Deshecho. { $reply }
undo-nothing = No hay nada que deshacer.
undo-impossible = La última acción, { $tool }, no se puede deshacer.
undo-impossible-offer = La última acción, { $tool }, no se puede deshacer; pídelo otra vez y deshago la anterior, { $earlier }.

and-then = { $first } y luego { $next }
taught = A partir de ahora, «{ $name }» ejecuta { $tools }.
teach-shadows = «{ $name }» ya ejecuta { $tools }, y dejaría de hacerlo
teach-shadows-remark = «{ $name }» ya significa algo en la conversación, y dejaría de significarlo
teach-alone = Todavía no guardé nada; ahora di «recuerda eso como» y repite el nombre.
teach-name = Ponle a la frase un nombre de una a doce palabras.
teach-nothing = En el último turno no hice nada que pueda recordar; dame primero la orden.
teach-secret = En el último turno se usó un dato secreto, y no lo voy a guardar.
forgotten = Ya olvidé «{ $name }».
forget-unknown = No me has enseñado la frase «{ $name }»; `sttctl phrases` muestra primero las tuyas.
taught-edited = Las frases aprendidas cambiaron desde entonces, así que no las toco.
taught-restored = Las frases aprendidas están como antes.
