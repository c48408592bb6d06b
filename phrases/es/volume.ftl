volume = El volumen está al { $percent } por ciento.
volume-muted = El sonido está silenciado, con el volumen al { $percent } por ciento.
