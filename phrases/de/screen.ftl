quiet-on = „Nicht stören“ ist an.
quiet-on-for-all = „Nicht stören“ ist an. Das blendet auch meine Fragen und Timer aus.
quiet-off = „Nicht stören“ ist aus.
quiet-unchanged = Der Desktop hat „Nicht stören“ nicht umgeschaltet.

screenshot-saved = Der Screenshot liegt in { $folder }.
screenshot-deleted = Der Screenshot ist gelöscht.
screenshot-changed = Der Screenshot wurde geändert oder verschoben, deshalb lösche ich ihn nicht.
screenshot-refused = Der Desktop hat keinen Screenshot geliefert. Erlaube es, wenn er fragt, oder in seinen Datenschutzeinstellungen.
