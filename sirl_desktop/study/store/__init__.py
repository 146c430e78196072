"""The SQLite file of sessions and answers, and its backups."""
