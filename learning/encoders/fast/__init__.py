"""`sirl-fast`: a Bayesian learner of what people go by when they compare trajectories.

`features` says what can be measured of a trajectory, and `candidates` lists the measures that one fit
considers. `search` looks for a few of them that explain the answers exactly, while `inference.averaging`
averages over all that the answers leave open. `model` blends the two into one embedding.
docs/learner.md gives the objective and the algorithm.
"""
