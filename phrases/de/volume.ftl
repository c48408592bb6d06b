volume = Die Lautstärke steht auf { $percent } Prozent.
volume-muted = Der Ton ist aus, die Lautstärke steht auf { $percent } Prozent.
