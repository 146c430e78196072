"""`sirl-fast`: a Bayesian search for a few simple descriptions of a trajectory that explain the answers.

`terms` says what a description can be and `catalogue` lists the candidates. `choices` is the model of
people, `posterior` fits one structure, `search` moves between structures, `corrections` adds what no term
describes, and `spare` fills the dimensions that are left with what the answers leave open.
"""
