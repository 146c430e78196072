"""Draws the pictures of the templates and of the manual with the real windows: `make pictures`."""
