"""The table of experiments. Each says which panels it shows in a world; the runner does the rest."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product

from learning.checks import look_up
from learning.encoders import ENCODERS
from learning.errors import SirlError
from learning.experiments.measurements import Curve, Measurement, Panel
from learning.experiments.plan import Plan, recipe_of
from learning.experiments.worlds import WORLDS

SIRLS = ("sirl", "sirl-vae")
PREFERENCE_BASED = ("single-pref", "multi-pref-10", "multi-pref-50")
PRETRAINED = tuple(f"{method}-vae" for method in PREFERENCE_BASED)
BASELINES = ("vae", *PREFERENCE_BASED, "random")
COMPARED = (*SIRLS, *BASELINES, "sirl-fast", "pca")
UNFROZEN = (*BASELINES, *PRETRAINED, "pca")  # in Fig. 5.3 and 6.1; the rest are frozen there (A.3)
# Fig. 5.1's examples: one far from the laptop with the mug on its side, one over it with the mug at 30°.
GIVEN_TRAJECTORIES = (6, 144)
GIVEN_STATES = (6, 14)  # Fig. 5.4's examples: the optimal direction is left in one and up in the other
STUDY_TRAINING_PREFERENCES = 70
STATE_BASELINES = ("bc", "vae", "random")
STATES_COMPARED = ("sirl", *STATE_BASELINES, "sirl-fast", "pca")


def point(
    plan: Plan,
    world: str,
    method: str,
    budget: int,
    measure: str,
    amount: int = 0,
    frozen: bool | None = None,
) -> list[Measurement]:
    """Returns a plotted point's measurements, one a seed. `frozen` defaults to the thesis's choice."""
    frozen = (measure != "tpa" or method not in UNFROZEN) if frozen is None else frozen
    if measure in ("arr", "dagger-arr") and (recipe := recipe_of(method)) and recipe.demonstrated:
        budget = amount  # in BC the whole network learns from the policy's own demonstrations
    return [Measurement(spec, measure, amount, frozen) for spec in plan.specs(world, method, budget)]


def study_point(plan: Plan, world: str, method: str, case: str) -> list[Measurement]:
    """Returns the measurements of a bar in Fig. 6.1. Our case `Own` is the one that the thesis calls Real."""
    budget, amount = max(plan.scales[world].tpa_budgets), STUDY_TRAINING_PREFERENCES
    if case == "Simulated":
        return point(plan, world, method, budget, "tpa", amount)
    return [
        Measurement(spec, "own-tpa", amount, method not in UNFROZEN, person)
        for person in range(WORLDS[world].participants)
        for spec in plan.specs(world, method, budget, person if case == "Held-out" else None)
    ]


def _label(method: str, reward: bool = False) -> str:
    label = ENCODERS[method].label
    return f"{label}, unfrozen" if reward and method in UNFROZEN else label


def _neighbours(figure: str, given: Sequence[int], plan: Plan, world: str) -> Iterator[Panel]:
    budget = max(plan.scales[world].tpa_budgets)
    methods = plan.methods(("sirl", "sirl-fast", "random", "pca"))
    for method in methods:
        first = plan.specs(world, method, budget)[0]
        rows = {index: [Measurement(first, "neighbours", subject=index)] for index in given}
        curves = [Curve(_label(method), rows, method)]
        title = f"Fig. {figure}: neighbours by {_label(method)}"
        yield Panel(f"fig-{figure}-{method}", world, title, "", "", curves, drawing="grid-neighbours")
    gaps = ("nearest-gap", "farthest-gap")
    curves = [
        Curve(_label(m), {x: point(plan, world, m, budget, gap) for x, gap in enumerate(gaps)}, m)
        for m in methods
    ]
    title, sides = f"Fig. {figure}, averaged", ("Two nearest", "Two farthest")
    yield Panel(f"fig-{figure}-gaps", world, title, "", "Distance in true features", curves, sides)


def _over_budgets(plan: Plan, world: str, methods: Sequence[str], measure: str) -> list[Curve]:
    return [
        Curve(_label(m), {n: point(plan, world, m, n, measure) for n in plan.scales[world].budgets}, m)
        for m in plan.methods(methods)
    ]


def _fpe(figure: str, methods: Sequence[str], plan: Plan, world: str) -> Iterator[Panel]:
    curves = _over_budgets(plan, world, methods, "fpe")
    yield Panel(f"fig-{figure}-{world}", world, f"Fig. {figure}", "Representation queries N", "FPE", curves)


def _ape(plan: Plan, world: str) -> Iterator[Panel]:
    measures = {"": ("ape", "APE, mean squared error")}
    if world == "gridworld":
        measures = {
            "": ("ape", "APE, cross entropy"),
            "-any-optimal": ("tied-ape", "APE, any optimal action"),
        }
    for suffix, (measure, axis) in measures.items():
        curves = _over_budgets(plan, world, STATES_COMPARED, measure)
        yield Panel(
            f"fig-5.6-{world}{suffix}", world, "Fig. 5.6", "Queries or demonstrated pairs N", axis, curves
        )


def _arr(measure: str, own: Sequence[str], plan: Plan, world: str) -> Iterator[Panel]:
    scale, methods = plan.scales[world], plan.methods(own)
    n, amounts = max(scale.tpa_budgets), scale.demonstrations
    curves = [
        Curve(_label(m), {x: point(plan, world, m, n, measure, x) for x in amounts}, m) for m in methods
    ]
    if "bc" in methods:  # the thesis's BC has only M answers, where SIRL has N + M
        more = {x: point(plan, world, "bc", n, measure, n + x) for x in amounts}
        curves.append(Curve("BC, N + M pairs", more))
    if methods:
        curves.append(Curve("Expert", dict.fromkeys(amounts, point(plan, world, "random", 0, "expert-arr"))))
    name, title = ("fig-5.5", "Fig. 5.5") if measure == "arr" else ("dagger", "Fig. 5.5 with DAgger")
    yield Panel(
        f"{name}-{world}", world, f"{title}, N = {n}", "Demonstrated pairs M", "ARR", curves, log_x=True
    )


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
    scale = plan.scales[world]
    paired = [m for pair in zip(PREFERENCE_BASED, PRETRAINED, strict=True) for m in pair]
    n, methods = max(scale.tpa_budgets), plan.methods((*SIRLS, *paired, *COMPARED))
    for amount in scale.ablation_preferences:
        curves = [
            Curve(label, {x: point(plan, world, m, n, "tpa", amount, frozen) for x, m in enumerate(methods)})
            for label, frozen in (("Frozen", True), ("Unfrozen", False))
        ]
        title, labels = f"Fig. A.1, N = {n}, M = {amount}", [_label(method) for method in methods]
        yield Panel(f"fig-a.1-{world}-m{amount}", world, title, "", "TPA", curves, labels)


def _study(plan: Plan, world: str) -> Iterator[Panel]:
    budget = max(plan.scales[world].tpa_budgets)
    methods = plan.methods(("sirl", "random", "sirl-fast", "pca"))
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


_ACTING = ("gridworld", "robosuite")
EXPERIMENTS = {
    "fig-5.1": Experiment(("gridrobot-simple",), partial(_neighbours, "5.1", GIVEN_TRAJECTORIES)),
    "fig-5.2": Experiment(("gridrobot", "jaco"), partial(_fpe, "5.2", COMPARED)),
    "fig-5.3": Experiment(("gridrobot", "jaco"), _tpa),
    "fig-a.1": Experiment(("gridrobot", "jaco"), _ablation),
    "fig-6.1": Experiment(("jaco-study",), _study),
    "fig-5.4": Experiment(("gridworld",), partial(_neighbours, "5.4", GIVEN_STATES)),
    "fig-5.5": Experiment(_ACTING, partial(_arr, "arr", STATES_COMPARED)),
    "fig-5.6": Experiment(_ACTING, _ape),
    "fig-5.7": Experiment(_ACTING, partial(_fpe, "5.7", STATES_COMPARED)),
    "dagger": Experiment(_ACTING, partial(_arr, "dagger-arr", ("sirl", "random", "sirl-fast"))),
}


def panels_of(plan: Plan, experiments: Sequence[str] = ()) -> list[Panel]:
    """Returns the panels of the named experiments, or of all if none is named."""
    rows = [look_up(EXPERIMENTS, name, "experiment") for name in dict.fromkeys(experiments or EXPERIMENTS)]
    chosen = [(row, world) for row, world in product(rows, plan.scales) if world in row.worlds]
    panels = [
        panel for row, world in chosen for panel in row.panels(plan, world) if any(panel.measurements())
    ]
    if not panels:
        worlds = ", ".join(dict.fromkeys(world for row in rows for world in row.worlds))
        raise SirlError(
            f"That leaves nothing to run. These experiments' worlds are {worlds}, "
            "and a method that is not among their own must be added."
        )
    return panels
