"""Choosing the next query. A method is one row here and one function, imported on use."""

from dataclasses import dataclass


@dataclass(frozen=True)
class QueryMethod:
    label: str  # completes "chosen by ..."
    function: str  # "module:function"


# Each function scores k pairs from the (k,) means and standard deviations of their reward differences.
# A score must not fall as the deviation grows, nor rise as the mean leaves 0.
DEFAULT_CRITERION = "mutual-information"
PREFERENCE_QUERIES: dict[str, QueryMethod] = {
    "mutual-information": QueryMethod("mutual information", "learning.queries.criteria:mutual_information"),
    "volume-removal": QueryMethod("volume removal", "learning.queries.criteria:volume_removal"),
}

# Each function is given the embeddings, a seed, the triplets to `avoid` and the trajectories to choose
# `among`, and returns a triplet.
SIMILARITY_QUERIES: dict[str, QueryMethod] = {
    "information-gain": QueryMethod("information gain", "learning.queries.similarity:choose_triplet"),
}

# These reward models have a posterior, which choosing needs. Each function is a `fit`, as in REWARDS.
DEFAULT_BELIEF = "bayes-linear"
BELIEFS: dict[str, QueryMethod] = {
    "bayes-linear": QueryMethod("a Bayesian linear reward", "learning.rewards.bayes_linear:fit"),
    "gaussian-process": QueryMethod("a Gaussian-process reward", "learning.rewards.gaussian_process:fit"),
    "max-entropy-prior": QueryMethod(
        "a Bayesian linear reward with a prior from demonstrations",
        "learning.rewards.demonstrations:fit_with_prior",
    ),
}
