"""The script, `study.toml`: its models, its reader, and what an edit changes."""
