volume = Le volume est à { $percent } pour cent.
volume-muted = Le son est coupé, avec le volume à { $percent } pour cent.
