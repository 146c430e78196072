"""Which of the terms that the search found can be named as what people went by.

A term that merely stands in for something else has many rivals that do about as well. So a term is
established only if the answers prefer it clearly both to nothing and to each of its closest rivals.
"""

import numpy as np

from learning.encoders.fast.candidates.catalogue import Catalogue
from learning.encoders.fast.features.descriptors import Descriptor
from learning.encoders.fast.features.outputs import Mix, scaled, summed
from learning.encoders.fast.inference.likelihood import Choices
from learning.encoders.fast.inference.parts import Part
from learning.encoders.fast.inference.posterior import Posterior
from learning.encoders.fast.search.edits import best_rows


def established_mix(posterior: Posterior, dimension: int, catalogue: Catalogue) -> Mix:
    """The established parts of a dimension, in the embedding's units. It is empty if the largest is not."""
    parts = sorted(posterior.parts_of(dimension), key=lambda part: -part.output.std())
    named = []
    for part in parts:
        is_large = part.output.std() > posterior.answers.settings.small_part * parts[0].output.std()
        if is_large and _beats_rivals(part, posterior, catalogue) and _is_needed(part, posterior):
            named.append(part)
        elif not named:
            return {}
    return scaled(posterior.crowd.scales[dimension], summed(part.mix for part in named))


def _is_needed(part: Part, posterior: Posterior) -> bool:
    settings = posterior.answers.settings
    enough = posterior.evidence - settings.established
    rest = posterior.rebuilt([each for each in posterior.parts if each is not part])
    return rest.refined(settings.fitting_steps, rival=enough).evidence < enough


def _beats_rivals(part: Part, posterior: Posterior, catalogue: Catalogue) -> bool:
    """Whether the answers prefer the part to each of the candidates that resemble it but are not the same."""
    if part.is_broad:
        # A mix of channels claims only a dependence on them, which no single term contradicts. A mix of a
        # view's numbers can imitate almost anything, and its name would claim far more.
        return not any(isinstance(source, Descriptor) for source in part.mix)
    settings, centred = posterior.answers.settings, part.output - part.output.mean()
    slopes = catalogue.values @ centred.astype(np.float32) / len(centred)
    correlations = np.abs(slopes) / (centred.std() + 1e-12)
    is_rival = (correlations < settings.same_thing) & np.isfinite(catalogue.log_priors)
    enough = posterior.choices.log_likelihood + part.block.log_prior - settings.established
    for row in best_rows(np.where(is_rival, correlations, -np.inf), settings.shortlist):
        embedding = posterior.embedding.copy()
        embedding[part.dimension] += slopes[row] * catalogue.values[row] - centred
        rival = Choices(embedding, posterior.crowd, posterior.answers)
        if rival.log_likelihood + catalogue.log_priors[row] > enough:
            return False
    return True
