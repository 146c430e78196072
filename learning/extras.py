"""Finds out whether an optional part is installed, and says how to install it."""

from importlib.util import find_spec

from learning.errors import SirlError


def missing_extra(extra: str, purpose: str) -> SirlError:
    return SirlError(
        f'{purpose} needs the {extra} extra. In the project folder, run: pip install ".[{extra}]"'
    )


def installed(module: str) -> bool:
    """Looks for the module without importing it, which may take seconds and change the process."""
    return find_spec(module) is not None
