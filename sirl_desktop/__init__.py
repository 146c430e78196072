"""The desktop application: studies, their windows and the command line."""

__version__ = "0.3.0"
