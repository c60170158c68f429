"""Features that are not installed: folders, projects, wheels and downloads."""
