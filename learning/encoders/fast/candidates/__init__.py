"""The measures that one fit considers for its pool, each with a prior probability."""
