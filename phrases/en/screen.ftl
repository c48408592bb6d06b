## Do not disturb

quiet-on = Do not disturb is on.
quiet-on-for-all = Do not disturb is on. It hides my own questions and timers too.
quiet-off = Do not disturb is off.
quiet-unchanged = The desktop did not change do not disturb.

## Screenshots

screenshot-saved = Saved the screenshot in { $folder }.
screenshot-deleted = Deleted the screenshot.
screenshot-changed = The screenshot has been changed or moved, so I left it.
screenshot-refused = The desktop gave no screenshot. Allow it when it asks, or in its privacy settings.
