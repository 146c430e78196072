"""A lab's own study, from its answers to what is said about them."""

import json
import re
from html import unescape

import numpy as np
import pytest
from scipy import stats

from learning.errors import SirlError
from learning.queries.uniform import draw_queries
from sirl_desktop.exchange.answers.importer import import_answers
from sirl_desktop.exchange.measurements import import_candidates
from sirl_desktop.exchange.report import write_report
from sirl_desktop.results.analysis import analyse, latest_analysis
from sirl_desktop.results.request import Request, Selection
from sirl_desktop.results.views.comparisons import comparison_tables, conditions_table
from sirl_desktop.results.views.findings import analysis_remarks, findings_sections, formulas_table
from sirl_desktop.study.folder import Study, create_study
from tests.conftest import cache_of
from tests.sirl_desktop import planted

REQUEST = Request(selection=Selection(kind="simulated"), methods=("sirl-fast", "pca"))
PLANTED = ("speed", "pauses", "direction of approach")


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    return planted.make_lab(tmp_path_factory.mktemp("lab"), count=120)


def crowd(lab, names, count, preset="typical"):
    return planted.people(np.column_stack([lab.seen[name] for name in names]), count, preset=preset)


@pytest.fixture(scope="module")
def analysed(lab, tmp_path_factory):
    """Six people who go by the planted descriptors, and one who guesses."""
    folder = create_study(tmp_path_factory.mktemp("found") / "study", planted.script(pairs=40), lab.pool)
    with Study(folder) as study:
        planted.answer_as(study, crowd(lab, PLANTED, 6) + crowd(lab, PLANTED, 1, "random"))
    return folder, analyse(folder, REQUEST)


def test_planted_descriptors_are_named_and_the_answers_help(analysed, lab):
    findings = analysed[1].findings
    assert (findings.pattern, findings.helps_rewards, set(findings.attended)) == (True, True, set(PLANTED))
    accuracy = findings.accuracy
    assert accuracy.learner.estimate == analysed[1].results[0].accuracy
    assert all(each.estimate.value < accuracy.learner.estimate.value for each in accuracy.baselines)
    assert accuracy.learner.estimate.value < accuracy.ceiling.ceiling.high
    assert sum(each.share.value for each in findings.attention.descriptors) == pytest.approx(1)
    for each in findings.attention.descriptors:
        low, _, high = (lab.seen[each.name][example.trajectory] for example in each.examples)
        assert (high - low > lab.seen[each.name].std(), each.survival > 0.5) == (True, True)
    assert (len(findings.rewards.shuffles), findings.rewards.permutation_p) == (19, 0.05)


def test_each_persons_weights_lapses_and_preferences_are_recovered(analysed, lab):
    *found, guesser = analysed[1].findings.people.people
    truth = crowd(lab, PLANTED, 6)
    weights = [[each.weights[name] for name in PLANTED] for each in found]
    assert np.corrcoef(np.ravel(weights), np.ravel([each.feature_weights for each in truth]))[0, 1] > 0.7
    assert guesser.lapse_rate > 0.5 > 0.2 > max(each.lapse_rate for each in found)
    assert guesser.prefers == []
    words = {"slower": (0, -1), "faster": (0, 1), "fewer pauses": (1, -1), "more pauses": (1, 1)}
    words |= {"a flatter approach": (2, -1), "an approach from above": (2, 1)}
    named = [(*words[wish], true) for each, true in zip(found, truth, strict=True) for wish in each.prefers]
    assert len(named) >= 2
    assert all(sign * true.reward_weights[place] > 0 for place, sign, true in named)


def test_the_report_opens_with_the_findings_in_plain_words(analysed, tmp_path):
    figures = write_report(analysed[0], tmp_path / "report.html", "simulated")
    html = (tmp_path / "report.html").read_text(encoding="utf-8")
    text = unescape(re.sub(r"<style>.*</style>|<[^>]*>", " ", html, flags=re.DOTALL))
    sections = findings_sections(analysed[1].findings)
    assert [text.index(each.answer) for each in sections] == sorted(
        text.index(each.answer) for each in sections
    )
    assert not re.search(r"thesis|\bReal\b|\b1 people|\*\*|not established", text)
    assert {"stimulus.png", "examples-3.png", "pattern.pdf", "rewards.svg"} <= {
        each.name for each in figures.iterdir()
    }
    assert (figures / "tpa.pdf").read_bytes().startswith(b"%PDF")
    assert b"simulated participants" in (figures / "tpa.svg").read_bytes()
    assert "Held-out triplet accuracy" not in (figures / "pattern.svg").read_text(encoding="utf-8")


def test_the_researchers_own_name_wins_over_an_equivalent_descriptor(lab, make_study, tmp_path, sirl):
    study = make_study(planted.script(triplets=150), lab.pool)
    planted.answer_as(study, crowd(lab, ("pauses", "tilt"), 2))
    rows = zip(lab.pool.source_ids, lab.seen["pauses"] * 1000, np.arange(120) % 7, strict=True)
    table = tmp_path / "mine.csv"
    table.write_text(
        "\n".join(["episode,Hesitation,weekday", *(",".join(map(str, row)) for row in list(rows)[::-1])])
    )
    done = sirl(
        "analyse", study.folder, "--candidates", table, "--method", "pca", "--kind", "simulated", "--json"
    )
    findings = json.loads(done.stdout)["findings"]
    assert (findings["pattern"], findings["helps_rewards"], set(findings["attended"])) == (
        True,
        None,
        {"Hesitation", "tilt"},
    )
    [own] = [each for each in findings["attention"]["descriptors"] if each["own"]]
    assert "pauses" in own["confounded_with"]
    assert own["examples"][-1]["value"] > 1000  # in the table's own unit

    import_candidates(study.folder, None)
    cache = cache_of(study, "simulated")
    assert not cache.is_current(latest_analysis(cache).origin)
    assert cache.is_current(cache.latest_fit("pca")[1])
    table.write_text("\n".join(["episode,flat", *(f"{name},1" for name in lab.pool.source_ids)]))
    with pytest.raises(SirlError, match="flat is the same for every trajectory"):
        import_candidates(study.folder, table)


def test_guessers_with_sensible_preferences_lead_to_no_claim(lab, make_study):
    study, random = make_study(planted.script(triplets=30, pairs=30), lab.pool), np.random.default_rng(0)
    for number, person in enumerate(crowd(lab, PLANTED, 6)):
        guess = (lambda _: 2) if number % 2 else (lambda _: int(random.integers(3)))
        planted.take_part(study, f"P{number}", guess, person.preferred_position, "simulated")
    analysis = analyse(study.folder, REQUEST)
    findings = analysis.findings
    assert (findings.pattern, findings.attended, findings.helps_rewards) == (False, [], False)
    assert findings_sections(findings)[0].answer.startswith("No pattern was found")
    assert (comparison_tables(analysis), formulas_table(analysis).rows) == ([], [])
    assert all(each.tests.paired_t_p is None for each in analysis.tpa_comparisons)


def test_a_preference_for_something_that_nobody_attends_to_is_named(lab, make_study):
    study = make_study(planted.script(triplets=60, pairs=40), lab.pool)

    def without_pauses(shown):
        return int(lab.seen["pauses"][list(shown)].argmin())

    for number, person in enumerate(crowd(lab, ("side of passing",), 3)):
        planted.take_part(study, f"P{number}", person.odd_position, without_pauses, "simulated")
    findings = analyse(study.folder, REQUEST).findings
    assert findings.attended == ["side of passing"]
    assert [each.prefers[0] for each in findings.people.people] == ["fewer pauses"] * 3


def test_pooled_votes_are_not_taken_for_people(lab, make_study, tmp_path):
    study, random = make_study(planted.script(), lab.pool), np.random.default_rng(0)
    queries, voters = draw_queries(120, 3, 60, random), crowd(lab, ("tilt",), 4)
    counts = [np.bincount([each.odd_position(query) for each in voters], minlength=3) for query in queries]
    rows = [",".join(map(str, [*query, *votes])) for query, votes in zip(queries, counts, strict=True)]
    (tmp_path / "votes.csv").write_text("\n".join(["left,middle,right,odd_left,odd_middle,odd_right", *rows]))
    import_answers(study.folder, tmp_path / "votes.csv", "simulated")
    analysis = analyse(study.folder, REQUEST)
    findings = analysis.findings
    assert (findings.attended, findings.accuracy.held_out, findings.accuracy.over_people) == (
        ["tilt"],
        "triplets",
        False,
    )
    assert (findings.people.people, analysis.enough_for_tests) == ([], False)
    assert "an unknown number of voters, 240 similarity" in analysis.origin.label


def test_too_few_answers_give_no_verdict(lab, make_study):
    study = make_study(planted.script(triplets=12, pairs=10), lab.pool)
    planted.answer_as(study, crowd(lab, PLANTED, 1, "exact"))
    study.script_path.write_text(planted.script() + '[[feature]]\nname = "pace"\nkind = "speed"')
    analysis = analyse(study.folder, REQUEST.model_copy(update={"seed": 1}))
    findings = analysis.findings
    assert (findings.pattern, findings.attended, findings.helps_rewards) == (None, [], None)
    assert (bool(analysis.fpe_comparisons), comparison_tables(analysis)) == (True, [])
    assert "no test here counts as planned" in analysis_remarks(analysis)[1]
    assert findings.accuracy.held_out == "triplets"
    assert findings_sections(findings)[0].answer.startswith("It is too early to tell: 12 answers")


@pytest.mark.parametrize("design", ["within", "between"])
def test_conditions_are_compared_with_an_interval(lab, make_study, design):
    conditions = f'design = "{design}"\ncondition = [{{ name = "Plain" }}, {{ name = "Aided" }}]\n'
    study, now, seconds = make_study(conditions + planted.PREFERENCES.format(pairs=2), lab.pool), [0.0], {}
    for number in range(10):
        session = planted.start_session(study, f"P{number}", "simulated", clock=lambda: now[0])
        for trial in planted.trials(session):
            session.stopwatch.start()
            taken = 5 + number / 10 if trial.query.condition == "Plain" else 3 + number / 20
            seconds.setdefault(trial.query.condition, {})[number] = taken
            now[0] += taken
            session.answer("choice", 0)
    [compared] = analyse(study.folder, REQUEST).findings.conditions
    aided, plain = (list(seconds[name].values()) for name in ("Aided", "Plain"))
    test = (
        stats.ttest_rel(aided, plain)
        if design == "within"
        else stats.ttest_ind(aided, plain, equal_var=False)
    )
    assert compared.difference.bounds == pytest.approx(tuple(test.confidence_interval()))
    assert compared.corrected_p == pytest.approx(test.pvalue)
    assert conditions_table([compared]).rows[0][1] == "Aided against Plain"
