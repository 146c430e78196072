"""The one error that a user is meant to read."""


class SirlError(ValueError):
    """Bad input or an unusable file. The message names the cause and, where there is one, the fix."""
