"""The menus, as widgets. They draw nothing themselves, so they also work with no window."""
