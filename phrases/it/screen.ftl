quiet-on = Non disturbare è attivo.
quiet-on-for-all = Non disturbare è attivo. Nasconde anche le mie domande e i timer.
quiet-off = Non disturbare è disattivato.
quiet-unchanged = Il desktop non ha cambiato la modalità non disturbare.

screenshot-saved = Ho salvato lo screenshot in { $folder }.
screenshot-deleted = Ho eliminato lo screenshot.
screenshot-changed = Lo screenshot è stato modificato o spostato, quindi non l'ho toccato.
screenshot-refused = Il desktop non ha fatto lo screenshot. Dai il permesso quando lo chiede, o nelle impostazioni della privacy.
