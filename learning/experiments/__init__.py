"""The thesis's experiments, declared as data (`catalogue`) and run by one runner (`runner`)."""

import learning.encoders.baselines  # noqa: F401 (adds its rows to the table of encoders)
