"""Making trajectories for any arm: thesis A.1, with the deformations laid on the hand's path.

`planner` turns one `Movement` into a checked joint path, and `sampling` draws a pool of them from a `Design`.
Importing `design`, `movements` or `arm` loads no simulator.
"""
