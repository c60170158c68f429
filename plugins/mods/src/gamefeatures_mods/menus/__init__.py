"""What the plugin adds to a window, through `Host`."""
