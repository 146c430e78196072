"""The desktop application: studies, their windows and the command line."""
