## The microphone

# The words in quotes must be a phrase of this language.
microphone-muted = The microphone is muted. To get it back, hold the talk key and say "unmute the microphone". Without a key, use the sound settings.
microphone-on = The microphone is on.
microphone-none = There is no microphone. Plug one in, or choose one in the sound settings.
microphone-still-on = The microphone is still on. Mute it in the sound settings.
microphone-still-muted = The microphone is still muted. Unmute it in the sound settings.

## Where the sound goes. $name is a device's own description.

output-switched = The sound now goes to { $name }.
output-already = The sound goes to { $name } already.
output-refused = The sound server would not switch to { $name }. Try it in the sound settings.
output-gone = { $name } is no longer connected.
output-none = No sound output is connected.
# $name is what was said, or a value of the list `output`.
output-unknown = { $name ->
        [headphones] I find no headphones.
        [speakers] I find no speakers.
        [hdmi] I find no HDMI output.
        [bluetooth] I find no Bluetooth output.
        [usb] I find no USB output.
       *[other] I find no output called { $name }.
    } { $count ->
        [one] There is only { $outputs }.
       *[other] There are { $outputs }.
    }
