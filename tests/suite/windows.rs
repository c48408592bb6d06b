//! Windows, workspaces and keys, on real window managers.
