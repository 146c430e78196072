"""Choosing the next query."""
