// Runs once inside KWin, after a line that sets `request`. It carries that out, and sends the layout.
function desktop(number) {
    return workspace.desktops[number - 1];
}

function numberOf(desktop) {
    return workspace.desktops.findIndex(each => each.id === desktop.id) + 1;
}

function isMaximized(window) {
    if (window.maximizeMode !== undefined) {
        return window.maximizeMode === 3;
    }
    const area = workspace.clientArea(KWin.MaximizeArea, window);
    return window.width >= area.width && window.height >= area.height;
}

function setState(window, state, isOn) {
    if (state === "maximized") {
        window.setMaximize(isOn, isOn);
    } else if (state === "fullscreen") {
        window.fullScreen = isOn;
    } else {
        window.minimized = isOn;
        if (!isOn) {
            workspace.activeWindow = window;
        }
    }
}

function isHere(window) {
    return window.onAllDesktops || window.desktops.some(each => each.id === workspace.currentDesktop.id);
}

function move(window, number, windows) {
    window.desktops = [desktop(number)];
    // KWin would leave the keyboard with a window that nobody sees.
    if (window.active && !isHere(window)) {
        workspace.activeWindow = windows.find(other => isHere(other) && !other.minimized) || null;
    }
}

function apply(window, change, windows) {
    if (change === "focus") {
        workspace.activeWindow = window;
    } else if (change === "close") {
        window.closeWindow();
    } else if (change.move) {
        move(window, change.move, windows);
    } else {
        setState(window, change.enter || change.leave, Boolean(change.enter));
    }
}

function describe(window) {
    const states = { maximized: isMaximized(window), fullscreen: window.fullScreen, minimized: window.minimized };
    return {
        id: window.internalId.toString(),
        application: window.resourceClass.toString(),
        title: window.caption,
        process: window.pid > 0 ? window.pid : null,
        workspace: window.desktops.length === 1 ? numberOf(window.desktops[0]) : null,
        is_focused: window.active,
        states: Object.keys(states).filter(state => states[state]),
    };
}

function isOfUser(window) {
    return !window.deleted && (window.normalWindow || window.dialog) && (window.active || !window.skipTaskbar);
}

function run() {
    const windows = Array.from(workspace.stackingOrder).filter(isOfUser).reverse();
    if (request.workspace) {
        workspace.currentDesktop = desktop(request.workspace);
    }
    const layout = {
        windows: windows.map(describe),
        workspace: numberOf(workspace.currentDesktop),
        workspaces: Array.from(workspace.desktops).map(numberOf),
        adds_workspaces: false,
    };
    const meant = windows.find(window => window.internalId.toString() === request.window);
    if (meant) {
        apply(meant, request.change, windows);
    }
    return layout;
}

try {
    send(JSON.stringify({ Ok: run() }));
} catch (error) {
    send(JSON.stringify({ Err: String(error) }));
}
