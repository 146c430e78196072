"""Answers from elsewhere: another copy of the study, or a plain table."""
