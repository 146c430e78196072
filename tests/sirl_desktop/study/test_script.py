import numpy as np
import pytest

from learning.errors import SirlError
from learning.worlds.jaco import load_pool
from sirl_desktop.study.script.reader import parse_script, read_script_text
from sirl_desktop.study.templates import TEMPLATES, template_script

SIMILARITY = '[[phase]]\nkind = "similarity"\nqueries = 10\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            SIMILARITY + SIMILARITY + "repets = 2",
            r"line 7, phase 2 \(similarity\), repets: no such setting here; write repeats",
        ),
        (
            SIMILARITY.replace("10", '"ten"'),
            r"line 3, phase 1 \(similarity\), queries: it should be a valid integer.*'ten'",
        ),
        (SIMILARITY.replace("10", "0"), r"line 3.*greater than or equal to 1"),
        (SIMILARITY.replace("10", "99999999"), r"line 3.*less than or equal to 10000"),
        (
            '[[phase]]\nkind = "preference"\n' + SIMILARITY,
            r"line 1, phase 1 \(preference\), queries: this is missing",
        ),
        ('[[phase]]\nkind = "similar"', "no kind 'similar'; use one of consent, instructions"),
        ('[phase]\nkind = "break"', r"two pairs of brackets"),
        ("title = “Study”\n" + SIMILARITY, r"line 1.*straight quotes"),
        ("", "phase: this is missing"),
        (SIMILARITY + "repeats = 11", "lower repeats or raise queries"),
        (SIMILARITY + "allow_tie = true", "use allow_skip"),
        (SIMILARITY + "preselected = [[1, 2]]", "give 3 different trajectories"),
        (SIMILARITY + "preselected = [[1, 2, 400]]", "line 4.*no trajectory 400; use 0 to 399"),
        (SIMILARITY + "aids = { shadows = false }", "shadows: it should be 'path', 'direction', 'shadow'"),
        (SIMILARITY + '[[phase]]\nkind = "consent"\ntext = "x"', "phase 2 asks for consent too late"),
        (SIMILARITY + 'text = "{scenario}"', r"add a \[\[scenario\]\]"),
        (
            '[[scenario]]\nname = "a"\ntext = "b"\nweights = { height = 1 }\n' + SIMILARITY,
            "line 4.*use table_height",
        ),
        (
            '[words]\nprogress = "{n}"\n' + SIMILARITY,
            r"line 2, words, progress: \{n\} means nothing here; use \{number\}",
        ),
        ('[words]\nconfrim = "OK"\n' + SIMILARITY, "write confirm"),
        ("version = 2\n" + SIMILARITY, "newer release"),
        (
            '[[phase]]\nkind = "questionnaire"\n[[phase.question]]\nname = "a"\nkind = "choice"\ntext = "?"',
            r"line 3, phase 1 \(questionnaire\), question 1: a choice needs two or more options",
        ),
    ],
)
def test_a_mistake_is_placed_and_its_fix_named(text, message, small_pool):
    with pytest.raises(SirlError, match=message) as raised:
        parse_script(text, small_pool)
    assert len(str(raised.value).splitlines()) == 1


def test_a_script_saved_on_windows_reads_the_same(tmp_path):
    text, path = template_script("jaco-study"), tmp_path / "study.toml"
    path.write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert parse_script(read_script_text(path)) == parse_script(text)
    path.write_text('title = "Étude"', encoding="cp1252")
    with pytest.raises(SirlError, match="Save it again with the encoding UTF-8"):
        read_script_text(path)


def test_jaco_study_is_chapter_six():
    script = parse_script(template_script("jaco-study"))
    queries = [
        (each.kind, each.practice, each.queries, each.total)
        for each in script.phase
        if hasattr(each, "queries")
    ]
    assert queries == [
        ("similarity", True, 4, 4),
        ("similarity", False, 100, 115),
        ("preference", True, 3, 3),
        ("preference", False, 100, 100),
    ]
    assert script.aids_on() == {"path", "direction", "shadow", "height_lines"}
    weights = {tuple(each.vector(["table_height", "laptop_closeness"])) for each in script.scenario}
    assert weights == {(a, b) for a in (-1, 0, 1) for b in (-1, 0, 1)} - {(0, 0)}


@pytest.mark.parametrize("template", ["jaco-study", "jaco-full", "demo"])
def test_the_best_trajectory_of_each_scenario_does_what_its_words_say(template):
    pool = load_pool(TEMPLATES[template].pool)
    script, states = parse_script(template_script(template), pool), pool.trajectories
    mug = states[:, :, 88:91]
    # Worked out afresh from what is drawn, not taken from the pool's features.
    height = mug[..., 2].mean(axis=1)
    from_laptop = np.linalg.norm((mug - states[:, :, 94:97])[..., :2], axis=-1).mean(axis=1)
    upright = states[:, :, pool.channel_names.index("grip_r20")].mean(axis=1)
    in_front = ((np.abs(mug[..., 0] + 0.2) < 0.2) & (mug[..., 1] < -0.1)).mean(axis=1)
    meanings = {
        "high above the table": height,
        "low over the table": -height,
        "close to the laptop": -from_laptop,
        "away from the laptop": from_laptop,
        "upright": upright,
        "tilted": -upright,
        "in front of the person": in_front,
        "out of the space in front of the person": -in_front,
    }
    for scenario in script.scenario:
        best, demands = (
            np.argmax(pool.features @ scenario.vector(pool.feature_names)),
            scenario.text.split("**")[1::2],
        )
        assert len(demands) == np.count_nonzero(list(scenario.weights.values()))
        for demand in demands:
            assert np.mean(meanings[demand] <= meanings[demand][best]) > 0.7, (scenario.name, demand)
