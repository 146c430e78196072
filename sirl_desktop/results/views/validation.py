"""The fifth finding in a researcher's words."""

from dataclasses import replace

from sirl_desktop.results.findings.validation import Contest, Validation, method_label
from sirl_desktop.results.statistics import FEWEST_FOR_TESTS
from sirl_desktop.results.views.tables import SERIES_COLOURS, Chart, Section, Series, Table
from sirl_desktop.results.views.training import PEOPLE_AS_DOTS
from sirl_desktop.results.views.wording import NOTHING, counted, listed, p_phrase, percent_with_interval
from sirl_desktop.study.script.phases import UNLEARNED


def validation_section(validation: Validation | None) -> Section:
    section = Section("validation", "Did people prefer what was learned for them?", "")
    if validation is None:
        return replace(section, answer="It takes a validation phase to tell.")
    contests, failed = validation.contests, ""
    if validation.failures:
        times = counted(validation.failures, "time")
        failed = f" Planning failed or came late {times}; the export’s events say why."
    if not contests:
        return replace(section, answer=f"It cannot be told: no round has been answered.{failed}")
    several = len({each.method for each in contests}) > 1
    names = [
        f"{each.method}, against {each.rival}" if several else f"Against {each.rival}" for each in contests
    ]
    series = Series(
        "People",
        SERIES_COLOURS[0],
        {float(x): each.win_rate for x, each in enumerate(contests)},
        {float(x): each.by_person for x, each in enumerate(contests)},
    )
    chart = Chart(
        "Validation", "", "Win rate", [series], names, marks={"chance": 0.5}, shares=True, note=PEOPLE_AS_DOTS
    )
    return replace(section, answer=_answer(validation) + failed, chart=chart, tables=[_table(validation)])


def _answer(validation: Validation) -> str:
    contests = validation.contests
    if validation.preferred is None:
        verdict = f"It is too early to tell, which takes {FEWEST_FOR_TESTS} people. So far"
    elif validation.preferred:
        verdict = "Yes:"
    elif won := [_rival(each) for each in contests if each.won]:
        verdict = f"Only to {listed(won)}:"
    else:
        verdict = "No:" if any(each.lost for each in contests) else "No preference was shown:"
    what = (
        "movement planned"
        if validation.planned
        else f"{'' if validation.seen else 'unseen '}trajectory picked"
    )
    what = "movement planned or picked" if validation.planned and validation.picked else what
    clauses = []
    for method in dict.fromkeys(each.method for each in contests):
        rates = listed(f"{_rate(each)} against {_rival(each)}" for each in contests if each.method == method)
        clauses.append(f"the {what} for each person with {method} won {rates}")
    return f"{verdict} {'; '.join(clauses)}. People who guess would give 50%."


def _rival(contest: Contest) -> str:
    return contest.rival if contest.rival == method_label(UNLEARNED) else f"that with {contest.rival}"


def _rate(contest: Contest) -> str:
    return f"{contest.win_rate.value:.0%}" if contest.p is None else percent_with_interval(contest.win_rate)


def _table(validation: Validation) -> Table:
    rows = [
        [
            each.method,
            each.rival,
            each.win_rate.text(".0%"),
            str(len(each.by_person)),
            f"{each.rounds:,}",
            NOTHING if each.p is None else p_phrase(each.p),
        ]
        for each in validation.contests
    ]
    note = (
        "Shown blind, in balanced positions. A tie, or an equal rating, counts half. Intervals and t-tests "
        "against 50% are over people, and p is corrected by Holm’s method. Of the answers, "
        f"{validation.planned:,} were about planned movements and {validation.picked:,} about "
        "trajectories of the pool."
    )
    if validation.seen:
        note += (
            f" The pool is so small that {validation.seen:,} of those showed one that the person had seen."
        )
    header = ["Learned with", "Against", "Win rate [95%]", "People", "Rounds", "Test"]
    return Table("Validation", header, rows, note).without_empty_columns()
