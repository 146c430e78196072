"""Every threshold, budget and prior of `sirl-fast`. An encoder saves the values that it was fitted with.

The prior weights of single terms and descriptors are tables in `candidates/`. Evidence is in nats. A size
is the standard deviation of a dimension over the pool, in logits.
"""

from typing import Annotated

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from learning.settings import Settings

Share = Annotated[float, Field(gt=0, lt=1)]
Sizes = Annotated[list[PositiveFloat], Field(min_length=2)]


class FastSettings(Settings):
    dimensions: PositiveInt = 6
    without: list[str] = []  # the moves and stages to leave out, for an ablation

    # How much of the pool is read.
    most_steps: Annotated[int, Field(ge=2, le=1000)] = 200  # A longer trajectory is thinned to this.
    track_steps: Annotated[int, Field(ge=2, le=1000)] = 48  # Tracks are resampled to at most this.
    cue_steps: Annotated[int, Field(ge=2, le=1000)] = 24  # The same for the tracks in a coincidence.
    fewest_trajectories: PositiveInt = 600  # Where answers show fewer, others help to set the scales.
    scouted_states: PositiveInt = 12_000  # Terms are first tried on trajectories thinned to this total.
    sampled_answers: PositiveInt = 2500  # Of more, a sample sifts the candidates and scales the warp's steps.

    # How people answer.
    softening: PositiveFloat = 0.04  # It is added to squared distances, which makes them smooth at zero.
    lapse_prior: list[tuple[Share, PositiveFloat]] = Field(  # pairs of a lapse rate and its probability
        [(0.002, 0.3), (0.03, 0.5), (0.1, 0.13), (0.3, 0.03), (0.6, 0.01), (0.97, 0.03)], min_length=1
    )
    usual_lapse_rate: Share = 0.03
    usual_variety: PositiveFloat = 0.5  # the variance of a person's log weight on a dimension
    usual_size: PositiveFloat = 2.5

    # Which candidates there are.
    descriptor_share: Share = 0.7  # of the prior where points are named; terms have the rest
    most_cues: PositiveInt = 36  # tracks of which every pair is tried as a coincidence
    coincidence_prior: PositiveFloat = 0.15  # of them all, beside the descriptors' and terms' 1
    threshold_prior: PositiveFloat = 0.5  # of all thresholds on a measure, against the measure's own
    thresholds: list[tuple[Share, PositiveFloat]] = [  # the share below each, and its width in deviations
        (0.5, 1.25), (0.3, 0.25), (0.5, 0.25), (0.7, 0.25),
    ]  # fmt: skip
    view_log_prior: float = -1.0  # of a weighted sum of a view's numbers, against the view's own
    unseen_weight: PositiveFloat = 0.1  # of a channel that belongs to no named point or orientation
    few_channels: PositiveInt = 24  # With more than this, unseen channels are only tried one at a time.
    most_pairs: PositiveInt = 700  # of points whose distance is tried
    most_places: PositiveInt = 120  # fixed places whose distance is tried
    most_explored_terms: PositiveInt = 3500
    most_joined: PositiveInt = 6  # signals that are tried at once as a further coordinate of a length
    linear_columns: PositiveInt = 128
    most_items: PositiveInt = 500  # One-hot items share nothing, so each gets a further column.
    curved_columns: PositiveInt = 40
    waves: Annotated[int, Field(ge=2)] = 128  # random features of a smooth function
    wave_width: PositiveFloat = 1.3  # of its Gaussian kernel, against the signal's own spread
    linear_log_prior: float = -2.0
    curved_log_prior: float = -3.5
    learned_log_prior: float = -5.0  # of a term whose signal is learned whole
    learned_inputs: PositiveInt = 32

    # The search for terms.
    most_rounds: NonNegativeInt = 14
    fitting_steps: PositiveInt = 8  # of Fisher scoring after an edit
    converged: PositiveFloat = 0.1  # Fitting stops at a step that gains less evidence than this.
    worth_keeping: NonNegativeFloat = 0.3
    worth_trying: float = -1.0  # Forecasts are rough, so a slightly negative one is still tried.
    patience: NonNegativeFloat = 5.0  # A failed edit waits for a gain of so many times its shortfall.
    tuning_bonus: float = 1.0  # A term that bends gains about this much more than its linear forecast.
    learned_bonus: float = 4.0  # The same for a term whose signal is learned whole.
    shortlist: PositiveInt = 24  # terms that get a forecast for a dimension
    explored_at_once: PositiveInt = 4
    opening_trials: PositiveInt = 40_000  # terms times answers that are tried at every opening size
    fewest_tried: PositiveInt = 8  # of those terms, however many the answers
    views_tried: PositiveInt = 2  # wide views that get a forecast for a dimension
    opening_sizes: Sizes = [0.25, 0.45, 0.75, 1.2]  # relative to the largest dimension
    weight_variances: Sizes = [0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 1000]  # the priors that forecasts try
    adjustment: PositiveFloat = 0.25  # how far a tuned signal is expected to move, against its size
    imitations: PositiveInt = 3  # terms that are tuned to resemble a dimension
    promising: Share = 0.4  # the variance that such a term must share with the dimension at first
    alike: Share = 0.6  # and in the end
    ascent_steps: PositiveInt = 25  # of the gradient ascent that finds a length among mixed channels
    small_part: Share = 0.2  # of its dimension's size
    most_corrections: NonNegativeInt = 3
    correction_channels: PositiveInt = 8  # the most that a correction may depend on
    correction_knots: PositiveInt = 96
    correction_log_prior: float = -3.0

    # The average over views.
    guess_prior: PositiveFloat = 0.05  # of the first guess as a view in a slot
    slots: PositiveInt = 6  # the most views that one sample holds besides the first guess
    empty_chance: Share = 0.4  # that a slot holds no view
    view_sizes: Sizes = [0.5, 0.9, 1.4, 2.1, 3.2]
    view_columns: PositiveInt = 12
    sweeps: Annotated[int, Field(ge=2)] = 12  # of the Gibbs sampler at 100 answers; more answers need fewer
    view_trials: PositiveInt = 20_000  # views times answers whose likelihood is worked out for a slot
    most_views: PositiveInt = 80  # that the embedding keeps
    least_pattern: PositiveFloat = 2.0  # With less evidence over guessing, the first guess is the result.

    # Blending the two, and the warp.
    blend_temperature: PositiveFloat = 1.0  # times the square root of the number of answers
    guess_lead: float = 2.0  # the evidence by which the other models must beat the first guess to count half
    guess_temperature: PositiveFloat = 1.5
    least_guess: PositiveFloat = 0.02  # the weight that the first guess always keeps
    sampled_sizes: Sizes = [1.2, 1.0, 0.8]  # of further dimensions that a broad block could hold
    sampling_steps: Annotated[int, Field(ge=100)] = 500  # at 100 answers; more answers need fewer
    sampled_weight: PositiveFloat = 0.25  # Samples hold noise as well, so they count for less.
    warp_inputs: PositiveInt = 20
    warp_knots: PositiveInt = 120
    warp_sizes: Sizes = [0.005, 0.06, 0.12, 0.25, 0.5, 0.8]  # relative to the size of the whole embedding
    warp_steps: PositiveInt = 30
    exactness_cost: Share = 0.015  # the variance that may be lost to keep found dimensions exact

    # What is named.
    least_share: Share = 0.3  # of the blend that terms must have
    same_thing: Share = 0.9  # A candidate that is so correlated with a term is no rival to it.
    established: NonNegativeFloat = 3.0  # the evidence that a term needs to be named
