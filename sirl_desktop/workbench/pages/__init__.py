"""The workbench's simpler pages, and what all pages have in common."""
