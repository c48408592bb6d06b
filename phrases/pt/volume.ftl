volume = O volume está em { $percent } por cento.
volume-muted = O som está desligado, com o volume em { $percent } por cento.
