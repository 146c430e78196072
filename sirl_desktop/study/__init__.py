"""The study folder, its script and store, and the session state machine."""
