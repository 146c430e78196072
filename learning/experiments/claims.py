"""What thesis 5.1, 5.2 and A.3 claim, each as comparisons between points of the figures."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

from learning.experiments.catalogue import BASELINES, PREFERENCE_BASED, SIRLS, STATE_BASELINES

FEW, SOME, MANY = 0, 1, -1  # indices into a scale's `tpa_budgets`: N = 100, 500 and 1,000


@dataclass(frozen=True)
class Side:
    """One side of a comparison: the best of `methods`. TPA and ARR are averaged over the values of M."""

    measure: str
    methods: str | Sequence[str]
    budget: int = MANY
    frozen: bool | None = None  # given only for Fig. A.1
    amount: int | None = None  # an index into the values of M, to use that one and not their average
    spread: bool = False  # compare standard deviations over rollouts instead of means; less is better

    @property
    def higher_is_better(self) -> bool:
        return self.measure in ("tpa", "arr") and not self.spread


@dataclass(frozen=True)
class Claim:
    section: str
    worlds: Sequence[str]
    text: str
    relation: Literal["better", "a tenth better", "slightly better", "alike", "farther"]
    pairs: Sequence[tuple[Side, Side | float]]
    share: float = 1.0  # of the pairs that must stand in the relation


fpe, tpa = partial(Side, "fpe"), partial(Side, "tpa")
frozen, unfrozen = partial(Side, "tpa", frozen=True), partial(Side, "tpa", frozen=False)
GRID, JACO, BOTH = ["gridrobot"], ["jaco"], ["gridrobot", "jaco"]
SIRL, SIRL_VAE = SIRLS
SINGLE, TEN, FIFTY = PREFERENCE_BASED
NOT_VAE = (*PREFERENCE_BASED, "random")
_fig_5_1 = partial(Claim, "5.1.1", ["gridrobot-simple"])
_main, _ablation = partial(Claim, "5.1.2"), partial(Claim, "A.3", BOTH)
arr, ape, tied_ape = partial(Side, "arr"), partial(Side, "ape"), partial(Side, "tied-ape")
_fig_5_4 = partial(Claim, "5.2.1", ["gridworld"])
_gridworld, _robosuite = partial(Claim, "5.2.2", ["gridworld"]), partial(Claim, "5.2.2", ["robosuite"])

# fmt: off
CLAIMS = (
    _fig_5_1("SIRL's nearest trajectories share the true features, more than state space's do", "better",
             [(Side("nearest-gap", SIRL), Side("nearest-gap", ("random", "pca")))]),
    _fig_5_1("SIRL's farthest trajectories differ in the true features, more than state space's do",
             "farther", [(Side("farthest-gap", SIRL), Side("farthest-gap", m)) for m in ("random", "pca")]),
    _main(BOTH, "FPE: both SIRLs beat all baselines", "better", [(fpe(m), fpe(BASELINES)) for m in SIRLS]),
    _main(GRID, "FPE: the two SIRLs are alike", "alike", [(fpe(SIRL), fpe(SIRL_VAE))]),
    _main(GRID, "FPE: MultiPref 10 beats SinglePref and MultiPref 50", "better",
          [(fpe(TEN), fpe((SINGLE, FIFTY)))]),
    _main(GRID, "FPE: Random beats MultiPref 50", "better", [(fpe("random"), fpe(FIFTY))]),
    _main(JACO, "FPE: SIRL is better without the VAE", "better", [(fpe(SIRL), fpe(SIRL_VAE))]),
    _main(GRID, "TPA: each method is alike at N = 100 and 1,000", "alike",
          [(tpa(m, FEW), tpa(m)) for m in (*SIRLS, *PREFERENCE_BASED)]),
    _main(JACO, "TPA, N = 100: SIRL + VAE is like VAE", "alike", [(tpa(SIRL_VAE, FEW), tpa("vae"))]),
    _main(JACO, "TPA, N = 100: SIRL is at chance", "alike", [(tpa(SIRL, FEW), 0.5)]),
    _main(JACO, "TPA, N = 100: the preference baselines are like Random", "alike",
          [(tpa(m, FEW), tpa("random")) for m in PREFERENCE_BASED]),
    _main(JACO, "TPA, N = 500: both SIRLs beat all baselines", "better",
          [(tpa(m, SOME), tpa(BASELINES, SOME)) for m in SIRLS]),
    _main(GRID, "TPA: both SIRLs beat all baselines", "better", [(tpa(m), tpa(BASELINES)) for m in SIRLS]),
    _main(JACO, "TPA: SIRL without the VAE is the best", "better",
          [(tpa(SIRL), tpa((SIRL_VAE, *BASELINES)))]),
    _main(JACO, "TPA: SIRL + VAE is only marginally better than the baselines", "slightly better",
          [(tpa(SIRL_VAE), tpa(BASELINES))]),
    _main(GRID, "TPA: VAE is like the other baselines", "alike", [(tpa("vae"), tpa(m)) for m in NOT_VAE]),
    _main(JACO, "TPA: VAE is far behind the other baselines", "a tenth better",
          [(tpa(m), tpa("vae")) for m in NOT_VAE]),
    _main(GRID, "TPA: VAE pre-training helps SIRL (also A.3)", "better", [(tpa(SIRL_VAE), tpa(SIRL))]),
    _main(JACO, "TPA: VAE pre-training hinders SIRL", "better", [(tpa(SIRL), tpa(SIRL_VAE))]),
    _main(GRID, "TPA: SinglePref and MultiPref 10 are alike", "alike", [(tpa(SINGLE), tpa(TEN))]),
    _main(GRID, "TPA: MultiPref 50 is behind those two", "better",
          [(tpa(m), tpa(FIFTY)) for m in (SINGLE, TEN)]),
    _main(JACO, "TPA: more people are not always better", "better",
          [(tpa(SINGLE), tpa(TEN)), (tpa(TEN), tpa(FIFTY))], share=0.5),
    _main(BOTH, "FPE: SIRL beats the baselines by 10%", "a tenth better", [(fpe(SIRLS), fpe(BASELINES))]),
    _main(BOTH, "TPA: SIRL beats the baselines by 10%", "a tenth better", [(tpa(SIRLS), tpa(BASELINES))]),
    _main(GRID, "TPA, N = 100: with the VAE, SIRL makes more of few queries", "better",
          [(tpa(SIRL_VAE, FEW), tpa(SIRL, FEW))]),
    _main(BOTH, "TPA: Random often beats pre-training on preferences", "better",
          [(tpa("random"), tpa(m, n)) for m in PREFERENCE_BASED for n in (FEW, SOME, MANY)], share=0.5),
    _ablation("SIRL is better frozen", "better", [(frozen(m), unfrozen(m)) for m in SIRLS]),
    _ablation("Every baseline is better unfrozen", "better", [(unfrozen(m), frozen(m)) for m in BASELINES]),
    _ablation("SinglePref and MultiPref are better without the VAE", "better",
              [(unfrozen(m), unfrozen(f"{m}-vae")) for m in PREFERENCE_BASED]),
    _fig_5_4("SIRL's nearest states share the optimal direction, more than state space's do", "better",
             [(Side("nearest-gap", SIRL), Side("nearest-gap", ("random", "pca")))]),
    _fig_5_4("SIRL's farthest states differ in that direction, more than state space's do", "farther",
             [(Side("farthest-gap", SIRL), Side("farthest-gap", m)) for m in ("random", "pca")]),
    _gridworld("ARR: with the fewest demonstrations, SIRL beats BC", "better",
               [(arr(SIRL, amount=FEW), arr("bc", amount=FEW))]),
    _gridworld("ARR: with the most demonstrations, BC beats SIRL", "better",
               [(arr("bc", amount=MANY), arr(SIRL, amount=MANY))]),
    _robosuite("ARR: SIRL beats all baselines", "better", [(arr(SIRL), arr(STATE_BASELINES))]),
    _robosuite("ARR: SIRL's rollouts vary less than BC's and VAE's", "better",
               [(arr(SIRL, spread=True), arr(("bc", "vae"), spread=True))]),
    _gridworld("APE: VAE and Random are far ahead of BC and SIRL", "a tenth better",
               [(ape(m), ape(("bc", SIRL))) for m in ("vae", "random")]),
    _gridworld("APE: SIRL is the worst", "better", [(ape(m), ape(SIRL)) for m in STATE_BASELINES]),
    _gridworld("APE: ties are to blame; if any optimal action counts, SIRL beats VAE and Random", "better",
               [(tied_ape(SIRL), tied_ape(("vae", "random")))]),
    _robosuite("APE: SIRL beats all baselines", "better", [(ape(SIRL), ape(STATE_BASELINES))]),
    _gridworld("FPE: SIRL beats all baselines", "better", [(fpe(SIRL), fpe(STATE_BASELINES))]),
    _robosuite("FPE: SIRL beats all baselines, even at N = 100", "better",
               [(fpe(SIRL, n), fpe(STATE_BASELINES, n)) for n in (FEW, MANY)]),
)
# fmt: on
