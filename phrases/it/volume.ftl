volume = Volume: { $percent } per cento.
volume-muted = L'audio è disattivato, con il volume a { $percent }.
