media-no-player = No media player is running.
media-not-running = { $player } is not running.
media-nothing = Nothing is playing.
media-not-playing = { $player } is not playing.
media-playing-already = { $player } is playing already.
media-cannot = { $player } cannot do that now.
media-resumed = Resumed { $player }.
media-paused = Paused { $player }.
media-next = Skipped ahead in { $player }.
media-previous = Went back in { $player }.
media-stopped = Stopped { $player }.

## What is playing

media-track-by = { $state ->
        [paused] { $title } by { $artist } is paused in { $player }.
       *[playing] { $title } by { $artist } is playing in { $player }.
    }
media-track = { $state ->
        [paused] { $title } is paused in { $player }.
       *[playing] { $title } is playing in { $player }.
    }
media-untitled-by = { $state ->
        [paused] Something untitled by { $artist } is paused in { $player }.
       *[playing] Something untitled by { $artist } is playing in { $player }.
    }
media-untitled = { $state ->
        [paused] Something untitled is paused in { $player }.
       *[playing] Something untitled is playing in { $player }.
    }

## Within a track. $length is such as "1 minute 30 seconds".

seek-forward = Went forward { $length } in { $player }.
seek-back = Went back { $length } in { $player }.
seek-start = Went back to the start in { $player }.
seek-left-track = That went past the end of the track in { $player }.
seek-asked = Asked { $player } to go there, but it does not tell where it is.
seek-unmoved = { $player } did not move.
seek-other-track = { $player } is no longer on that track.
seek-zero = Say how far to go, such as 30 seconds.
