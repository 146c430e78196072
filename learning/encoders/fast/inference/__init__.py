"""The model of how people answer, and the fitting of its weights."""
