"""`sirl reproduce`: run the thesis's experiments, and write their figures and tables to a folder."""

from learning.experiments.plan import make_plan
from sirl_desktop.exchange.reproduction.folder import reproduce

__all__ = ["make_plan", "reproduce"]
