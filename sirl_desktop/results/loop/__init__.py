"""Showing people what was learned for them."""
