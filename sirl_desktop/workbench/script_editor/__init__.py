"""The Script page, which edits `study.toml` in forms."""
