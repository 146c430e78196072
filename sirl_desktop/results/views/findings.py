"""The findings in a researcher's words: for each question a sentence, a figure and the details."""

from dataclasses import replace

from learning.encoders import DEFAULT_ENCODER
from learning.rewards import DEFAULT_REWARD
from sirl_desktop.results.analysis import Analysis
from sirl_desktop.results.findings.attention import AttendedDescriptor, Attention
from sirl_desktop.results.findings.pattern import Pattern
from sirl_desktop.results.findings.questions import Findings
from sirl_desktop.results.records import FEWEST_TESTED
from sirl_desktop.results.statistics import FEWEST_FOR_TESTS, Estimate, mean_estimate
from sirl_desktop.results.views.tables import SERIES_COLOURS, Chart, Section, Series, Table
from sirl_desktop.results.views.training import (
    PEOPLE_AS_DOTS,
    accuracy_chart,
    leading_result,
    method_colour,
    tpa_chart,
)
from sirl_desktop.results.views.validation import validation_section
from sirl_desktop.results.views.wording import (
    NOTHING,
    counted,
    listed,
    number,
    p_phrase,
    percent_with_interval,
    with_unit,
)

_BLUE, _GREY = SERIES_COLOURS[0], SERIES_COLOURS[-1]


def findings_sections(findings: Findings) -> list[Section]:
    return [
        _pattern(findings),
        _attention(findings),
        _people(findings),
        _rewards(findings),
        validation_section(findings.validation),
    ]


def analysis_remarks(analysis: Analysis) -> list[str]:
    """What a reader must know before the findings."""
    remarks = [f"{analysis.origin.label}."]
    request = analysis.origin.request
    if request.seed or {DEFAULT_ENCODER, DEFAULT_REWARD} & request.settings.keys():
        remarks.append("The seed or the learner’s settings were changed, so no test here counts as planned.")
    if analysis.interim:
        remarks.append("Interim: fewer participants have finished than the script plans for.")
    if analysis.origin.pooled:
        remarks.append(
            "Votes that name no participant cannot speak of people in general, only of these voters."
        )
    elif not analysis.enough_for_tests:
        remarks.append(
            f"Too few participants to speak of people in general, which takes {FEWEST_FOR_TESTS}: "
            "the findings describe only those who took part."
        )
    return remarks


def formulas_table(analysis: Analysis) -> Table:
    """The learner's own account of its dimensions. It has no rows where there is no pattern."""
    result = leading_result(analysis.results)
    lines = result.dimensions if result and result.shows_pattern else []
    note = "Where channels move together, a formula names the best fit, not always what people looked at."
    rows = [[str(place), line] for place, line in enumerate(lines, 1)]
    return Table("The learner’s dimensions as formulas", ["Dimension", "Responds to"], rows, note)


def _pattern(findings: Findings) -> Section:
    section = Section("pattern", "Is there a pattern in the answers?", "")
    if (pattern := findings.accuracy) is None:
        return replace(section, answer="It cannot be told: there are no similarity answers to hold out.")
    everything, ceiling = [pattern.learner, *pattern.baselines], pattern.ceiling
    series = [
        Series(each.label, _GREY if x else _BLUE, {x: each.estimate}, {x: each.by_person})
        for x, each in enumerate(everything)
    ]
    chart = replace(accuracy_chart(series, [each.label for each in everything]), note=PEOPLE_AS_DOTS)
    if ceiling and pattern.found:
        chart = replace(chart, marks=chart.marks | {"noise ceiling": ceiling.ceiling.value})
    rows = [[each.label, each.estimate.text(".3f"), ""] for each in everything]
    rows += [
        [
            f"Noise ceiling, from {each.source}",
            each.ceiling.text(".3f"),
            f"two answers agree {each.rate.value:.0%} of the time, on {each.triplets:,} triplets",
        ]
        for each in pattern.agreements
    ]
    note = (
        f"On {counted(pattern.tested, 'answer')}, with {pattern.held_out} held out of training; chance is "
        f"0.333. Intervals are over {'people' if pattern.over_people else 'triplets'}. Path distance and PCA "
        "use no answers. The noise ceiling is the most that anything could predict, given how often answers "
        "agree."
    )
    table = Table("Held-out triplet accuracy", ["Predictor", "Accuracy [95%]", "From"], rows, note)
    return replace(
        section, answer=_pattern_answer(pattern), chart=chart, tables=[table.without_empty_columns()]
    )


def _pattern_answer(pattern: Pattern) -> str:
    if pattern.found is None:
        return (
            f"It is too early to tell: {counted(pattern.tested, 'answer')} could be held out, "
            f"and a test needs {FEWEST_TESTED}."
        )
    whose = (
        "new people’s answers to new triplets"
        if pattern.held_out != "triplets"
        else "answers to new triplets"
    )
    predicted = (
        f"{pattern.learner.label} predicts {percent_with_interval(pattern.learner.estimate)} of {whose}"
    )
    if not pattern.found:
        return (
            f"No pattern was found: {predicted}, where guessing gives 33%. Nothing else is claimed from them."
        )
    baselines = listed(
        [
            "33% by chance",
            *(f"{each.estimate.value:.0%} by {_in_sentence(each.label)}" for each in pattern.baselines),
        ]
    )
    answer = f"Yes: {predicted}, against {baselines} ({p_phrase(pattern.p)} against chance)."
    if pattern.ceiling:
        answer += f" People’s own noise allows about {pattern.ceiling.ceiling.value:.0%} at most."
    return answer


def _in_sentence(label: str) -> str:
    return label if label.isupper() else label.lower()


def _without_pattern(findings: Findings) -> str:
    if findings.pattern is False:
        return "Nothing can be said, since the similarity answers show no pattern."
    return (
        "It cannot be told from so few similarity answers."
        if findings.accuracy
        else "It takes similarity answers to tell."
    )


def _attention(findings: Findings) -> Section:
    section = Section("attended", "What did people attend to?", "")
    if (attention := findings.attention) is None:
        return replace(section, answer=_without_pattern(findings))
    if not attention.descriptors:
        answer = (
            f"None of the descriptors explains the pattern ({', '.join(attention.considered)}). "
            "The inspector shows what the learner found, and you can add descriptors of your own."
        )
        return replace(section, answer=answer)
    found = attention.descriptors
    shares = Series("Everyone", _BLUE, {float(x): each.share for x, each in enumerate(found)})
    note = "Bars: 95% intervals, from leaving out part of the answers."
    chart = Chart("Descriptors", "", "Share of weight", [shares], findings.attended, shares=True, note=note)
    return replace(
        section, answer=_attention_answer(attention), chart=chart, tables=[_descriptor_table(attention)]
    )


def _attention_answer(attention: Attention) -> str:
    found = attention.descriptors
    names = [f"{each.name} ({each.share.value:.0%})" if len(found) > 1 else each.name for each in found]
    sentences = [f"People went by {listed(names)}."]
    sentences += [
        f"This study cannot tell {each.name} from {listed(each.confounded_with)}."
        for each in found
        if each.confounded_with
    ]
    if attention.unexplained >= 0.005:
        sentences.append(
            f"{attention.unexplained:.0%} of what the learner predicts beyond chance stays unexplained."
        )
    else:
        sentences.append(
            "That predicts held-out answers as well as the learner does, so none of what it found is "
            "unexplained."
        )
    return " ".join(sentences)


def example_caption(descriptor: AttendedDescriptor, place: int) -> str:
    """Such as "0.42 m"; for a direction or a shape, which end of the range it is."""
    value = descriptor.examples[place].value
    if value is None:
        return ("one extreme", "in between", "the other extreme")[place]
    return with_unit(value, descriptor.unit)


def _descriptor_table(attention: Attention) -> Table:
    rows = [
        [
            each.name,
            "your own" if each.own else each.measure,
            each.share.text(".0%"),
            number(each.survival, ".0%"),
            ", ".join(each.confounded_with),
            ", ".join(
                str(example.trajectory)
                if example.value is None
                else f"{example.trajectory} ({example_caption(each, x)})"
                for x, example in enumerate(each.examples)
            ),
        ]
        for each in attention.descriptors
    ]
    header = [
        "Descriptor",
        "Measured as",
        "Share [95%]",
        "Survives",
        "Cannot be told from",
        "Examples, low to high",
    ]
    others = [
        name for name in attention.considered if name not in [each.name for each in attention.descriptors]
    ]
    notes = [
        "Each predicts held-out answers beyond the others. Share: of the weight that people gave them.",
        "Survives: how often it is still found when people are resampled.",
        f"Together they predict {attention.accuracy.value:.0%} of the held-out answers."
        if attention.accuracy
        else "",
        f"Also tried: {', '.join(others)}." if others else "",
    ]
    return Table("Descriptors", header, rows, " ".join(filter(None, notes))).without_empty_columns()


def _people(findings: Findings) -> Section:
    people, names = findings.people.people, findings.attended
    rows = [
        [
            each.participant,
            *(number(each.weights.get(name), ".0%") for name in names),
            number(each.lapse_rate, ".0%"),
            NOTHING if each.prefers is None else ", ".join(each.prefers) or "no clear preference",
        ]
        for each in people
    ]
    note = (
        "Exploratory. Weights are drawn towards the group’s where a person’s answers are few. Lapses: the "
        "share of their similarity answers that look like guesses. A preference is named only if it is clear "
        "after correcting for the number of people and descriptors."
    )
    table = Table(
        "Each person", ["Participant", *names, "Lapses", "Prefers"], rows, note
    ).without_empty_columns()
    weighted, chart = [each for each in people if each.weights], None
    if len(names) > 1 and len(weighted) > 1:
        values = {float(x): [each.weights[name] for each in weighted] for x, name in enumerate(names)}
        series = Series(
            "People", _BLUE, {x: mean_estimate(each, (0, 1)) for x, each in values.items()}, dict(values)
        )
        chart = Chart(
            "Each person’s weights",
            "",
            "Own weight",
            [series],
            names,
            shares=True,
            note=PEOPLE_AS_DOTS,
        )
    tables = [table] if len(table.header) > 1 else []
    return Section("people", "How do people differ?", _people_answer(findings), chart, tables)


def _people_answer(findings: Findings) -> str:
    people, sentences = findings.people.people, []
    weighted = [each for each in people if each.weights]
    if len(people) < 2:
        sentences.append(
            "There is only one participant." if people else "The votes do not say who gave them."
        )
    elif findings.people.differ:
        leading = [max(each.weights, key=each.weights.__getitem__) for each in weighted]
        counts = [f"{name} for {leading.count(name)}" for name in findings.attended if name in leading]
        sentences.append(
            f"They weigh these differently. What counts most is {listed(counts)} of {len(weighted)}."
        )
    elif findings.people.differ is False:
        sentences.append("There is no clear sign that they weigh these differently.")
    elif not weighted:
        sentences.append("Nothing can be said of what each attends to.")
    if len(weighted) > 1:
        lapses = [each.lapse_rate or 0 for each in weighted]
        sentences.append(f"They guess on {min(lapses):.0%} to {max(lapses):.0%} of the queries.")
    if asked := [each.prefers for each in people if each.prefers is not None]:
        first = [each[0] for each in asked if each]
        wishes = [
            f"{wish} ({first.count(wish)})"
            for wish in sorted(set(first), key=lambda each: (-first.count(each), each))
        ]
        sentences.append(
            f"The strongest preferences are {listed(wishes)}." if first else "Nobody has a clear preference."
        )
    return " ".join(sentences)


def _rewards(findings: Findings) -> Section:
    section = Section("rewards", "Did the similarity answers help to learn rewards?", "")
    if (rewards := findings.rewards) is None:
        return replace(section, answer="It takes both similarity and preference answers to tell.")
    if rewards.helps is None:
        answer = (
            f"It is too early to tell: the test needs both kinds of answer from {FEWEST_FOR_TESTS} people."
        )
        return replace(section, answer=answer)
    if rewards.gain is None or rewards.permutation_p is None:
        return replace(section, answer="No: the similarity answers show no pattern that could help.")
    own, shuffled = mean_estimate(rewards.tpa, (0, 1)), mean_estimate(rewards.shuffled_tpa, (0, 1))
    low, high = rewards.gain.bounds
    as_good = sum(each >= own.value for each in rewards.shuffles)
    answer = (
        f"{'Yes' if rewards.helps else 'No help was shown'}: rewards learned on them predict {own.value:.0%} "
        f"of held-out preferences, against {shuffled.value:.0%} on shuffled answers "
        f"({100 * rewards.gain.value:+.1f} points, 95% interval {100 * low:+.1f} to {100 * high:+.1f}). "
        f"{as_good or 'None'} of {len(rewards.shuffles)} shuffles did as well "
        f"({p_phrase(rewards.permutation_p)})."
    )
    each_shuffle = Estimate(value=shuffled.value)
    series = [
        Series("The answers", _BLUE, {0: own}, {0: rewards.tpa}),
        Series("Shuffled", method_colour("sirl-fast-shuffled"), {1: shuffled}, {1: rewards.shuffled_tpa}),
        Series("Each shuffle", _GREY, {2: each_shuffle}, {2: rewards.shuffles}),
    ]
    note = "Dots: people; on the right, each shuffle’s mean. Bars: 95% intervals."
    return replace(
        section, answer=answer, chart=replace(tpa_chart(series, [each.label for each in series]), note=note)
    )
