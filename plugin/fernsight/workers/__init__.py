"""The processes behind the shims. Installed shims start them by name, so they do not move."""
