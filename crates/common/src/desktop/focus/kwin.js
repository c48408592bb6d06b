// Runs inside KWin, and tells of each window that gets the focus.
function report(window) {
    const id = window ? window.internalId.toString() : "";
    const application = window ? window.resourceClass.toString() : "";
    send(id, application);
}

workspace.windowActivated.connect(report);
report(workspace.activeWindow);
