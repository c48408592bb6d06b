app-started = Started { $name }.
app-unknown = No installed application is called { $name }.
app-needs-terminal = { $name } needs a terminal; install one, or name yours in ~/.config/xdg-terminals.list
url-sent = Sent { $host } to the browser.
url-unfit = Only http and https addresses can be opened.
search-sent = Sent a search for "{ $query }" to the browser.
search-empty = Say what to search for.
folder-opened = Opening the folder { $name }.
folder-home = Opening your home folder.
# $name is what was said, or a value of the list `folder`.
folder-unknown = Your home folder has no folder called { $name }.

## The user's own tools

command-done = Done.
