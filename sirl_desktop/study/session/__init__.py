"""One participant's run through the script, without a window."""
