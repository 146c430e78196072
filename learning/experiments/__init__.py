"""The thesis's experiments, declared as data (`catalogue`) and run by one runner (`runner`)."""
