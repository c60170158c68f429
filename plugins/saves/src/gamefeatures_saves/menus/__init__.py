"""The screens for saving and loading, as widgets that any `Host` can show."""
