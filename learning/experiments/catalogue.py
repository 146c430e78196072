"""The table of experiments. Each says which panels it shows in a world; the runner does the rest."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from learning.checks import look_up
from learning.encoders import ENCODERS
from learning.errors import SirlError
from learning.experiments.plan import Plan
from learning.experiments.trials import Curve, Panel, Trial
from learning.experiments.worlds import WORLDS

SIRLS = ("sirl", "sirl-vae")
PREFERENCE_BASED = ("single-pref", "multi-pref-10", "multi-pref-50")
PRETRAINED = tuple(f"{method}-vae" for method in PREFERENCE_BASED)
BASELINES = ("vae", *PREFERENCE_BASED, "random")
COMPARED = (*SIRLS, *BASELINES, "sirl-fast", "pca")
UNFROZEN = (*BASELINES, *PRETRAINED, "pca")  # in Fig. 5.3 and 6.1; the rest are frozen there (A.3)
# As the thesis describes them: far from the laptop with the mug on its side; over it with the mug at 30°.
GIVEN_TRAJECTORIES = (6, 144)
STUDY_TRAINING_PREFERENCES = 70


def point(
    plan: Plan,
    world: str,
    method: str,
    budget: int,
    measure: str,
    amount: int = 0,
    frozen: bool | None = None,
) -> list[Trial]:
    """A trial for each seed. Unless told, a method is frozen or not as the thesis has it."""
    frozen = (not amount or method not in UNFROZEN) if frozen is None else frozen
    return [Trial(source, measure, amount, frozen) for source in plan.sources(world, method, budget)]


def study_point(plan: Plan, world: str, method: str, case: str) -> list[Trial]:
    """A bar of Fig. 6.1. `Own` is the thesis's Real: each participant's own noisy preferences."""
    budget, amount = max(plan.scales[world].tpa_budgets), STUDY_TRAINING_PREFERENCES
    if case == "Simulated":
        return point(plan, world, method, budget, "tpa", amount)
    return [
        Trial(source, "own-tpa", amount, method not in UNFROZEN, person)
        for person in range(WORLDS[world].participants)
        for source in plan.sources(world, method, budget, person if case == "Held-out" else None)
    ]


def _label(method: str, reward: bool = False) -> str:
    return ENCODERS[method].label + ", unfrozen" * (reward and method in UNFROZEN)


def _neighbours(plan: Plan, world: str) -> Iterator[Panel]:
    budget, methods = (
        max(plan.scales[world].tpa_budgets),
        plan.methods(("sirl", "sirl-fast", "random", "pca")),
    )
    for method in methods:
        first = plan.sources(world, method, budget)[0]
        rows = {index: [Trial(first, "neighbours", subject=index)] for index in GIVEN_TRAJECTORIES}
        curves, title = [Curve(_label(method), rows, method)], f"Fig. 5.1: neighbours by {_label(method)}"
        yield Panel(f"fig-5.1-{method}", world, title, "", "", curves, drawing="grid-neighbours")
    gaps = ("nearest-gap", "farthest-gap")
    curves = [
        Curve(_label(m), {x: point(plan, world, m, budget, gap) for x, gap in enumerate(gaps)}, m)
        for m in methods
    ]
    title, sides = "Fig. 5.1, averaged", ("Two nearest", "Two farthest")
    yield Panel("fig-5.1-gaps", world, title, "", "Distance in true features", curves, sides)


def _fpe(plan: Plan, world: str) -> Iterator[Panel]:
    curves = [
        Curve(_label(m), {n: point(plan, world, m, n, "fpe") for n in plan.scales[world].budgets}, m)
        for m in plan.methods(COMPARED)
    ]
    yield Panel(f"fig-5.2-{world}", world, "Fig. 5.2", "Representation queries N", "FPE", curves)


def _tpa(plan: Plan, world: str) -> Iterator[Panel]:
    scale = plan.scales[world]
    for n in scale.tpa_budgets:
        curves = [
            Curve(_label(m, True), {x: point(plan, world, m, n, "tpa", x) for x in scale.preferences}, m)
            for m in plan.methods(COMPARED)
        ]
        yield Panel(
            f"fig-5.3-{world}-n{n}", world, f"Fig. 5.3, N = {n}", "Preference queries M", "TPA", curves
        )


def _ablation(plan: Plan, world: str) -> Iterator[Panel]:
    scale, paired = (
        plan.scales[world],
        [m for pair in zip(PREFERENCE_BASED, PRETRAINED, strict=True) for m in pair],
    )
    n, methods = max(scale.tpa_budgets), plan.methods((*SIRLS, *paired, *COMPARED))
    for amount in scale.ablation_preferences:
        curves = [
            Curve(label, {x: point(plan, world, m, n, "tpa", amount, frozen) for x, m in enumerate(methods)})
            for label, frozen in (("Frozen", True), ("Unfrozen", False))
        ]
        title, labels = f"Fig. A.1, N = {n}, M = {amount}", [_label(method) for method in methods]
        yield Panel(f"fig-a.1-{world}-m{amount}", world, title, "", "TPA", curves, labels)


def _study(plan: Plan, world: str) -> Iterator[Panel]:
    budget, methods = (
        max(plan.scales[world].tpa_budgets),
        plan.methods(("sirl", "random", "sirl-fast", "pca")),
    )
    curves = [Curve(_label(m), {x: point(plan, world, m, budget, "fpe")}, m) for x, m in enumerate(methods)]
    yield Panel("fig-6.1-fpe", world, "Fig. 6.1", "", "FPE", curves, [_label(method) for method in methods])
    cases = ("Own", "Held-out", "Simulated")
    curves = [
        Curve(_label(m, True), {x: study_point(plan, world, m, case) for x, case in enumerate(cases)}, m)
        for m in methods
    ]
    yield Panel("fig-6.1-tpa", world, "Fig. 6.1", "", "TPA", curves, cases)


@dataclass(frozen=True)
class Experiment:
    worlds: tuple[str, ...]
    panels: Callable[[Plan, str], Iterator[Panel]]


EXPERIMENTS = {
    "fig-5.1": Experiment(("gridrobot-simple",), _neighbours),
    "fig-5.2": Experiment(("gridrobot", "jaco"), _fpe),
    "fig-5.3": Experiment(("gridrobot", "jaco"), _tpa),
    "fig-a.1": Experiment(("gridrobot", "jaco"), _ablation),
    "fig-6.1": Experiment(("jaco-study",), _study),
}


def panels_of(plan: Plan, experiments: Sequence[str] = ()) -> list[Panel]:
    """No `experiments` means all of them."""
    rows = [look_up(EXPERIMENTS, name, "experiment") for name in dict.fromkeys(experiments or EXPERIMENTS)]
    chosen = [(row, world) for row, world in product(rows, plan.scales) if world in row.worlds]
    panels = [panel for row, world in chosen for panel in row.panels(plan, world) if any(panel.trials())]
    if not panels:
        worlds = ", ".join(dict.fromkeys(world for row in rows for world in row.worlds))
        raise SirlError(
            f"That leaves nothing to run. These experiments' worlds are {worlds}, "
            "and a method that is not among their own must be added."
        )
    return panels
