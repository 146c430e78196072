"""Training on a study's answers, and what is derived from it."""
