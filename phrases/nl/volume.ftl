volume = Het volume staat op { $percent } procent.
volume-muted = Het geluid staat uit, met het volume op { $percent } procent.
