"""Writing, locking and finding files safely."""
