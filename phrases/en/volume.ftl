volume = The volume is { $percent } percent.
volume-muted = The sound is muted, with the volume at { $percent } percent.
