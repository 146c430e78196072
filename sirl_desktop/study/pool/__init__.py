"""A study's pool: its files, and the objects and features that the script adds to it."""
