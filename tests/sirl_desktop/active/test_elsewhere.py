"""What the script's check, the quality measures and imports make of active queries."""

import pytest

from learning.errors import SirlError
from sirl_desktop.exchange.answers.importer import import_answers
from sirl_desktop.exchange.export import export
from sirl_desktop.results.overview import read_overview
from sirl_desktop.study.answers import used_answers
from sirl_desktop.study.script.reader import parse_script
from sirl_desktop.study.simulation import simulate

SCENARIO = '[[scenario]]\nname = "high"\ntext = "High."\nweights = { table_height = 1 }\n'
ACTIVE = SCENARIO + '[[phase]]\nkind = "preference"\nqueries = 20\nchoose = "mutual-information"\n'
WITHIN = 'design = "within"\n[[condition]]\nname = "one"\n'


@pytest.mark.parametrize(
    ("script", "message"),
    [
        (ACTIVE + "demonstrations = [{ trajectories = [400] }]", "no trajectory 400"),
        (ACTIVE + 'demonstrations = [{ trajectories = [4], scenario = "hi" }]', "no scenario 'hi'; use high"),
        (ACTIVE + "demonstrations = [{ trajectories = [4], senario = 1 }]", "write scenario"),
        (WITHIN + ACTIVE + "stop_below_bits = 0.1", "shorten later conditions"),
    ],
)
def test_mistakes_in_the_script_are_named(script, message, small_pool):
    with pytest.raises(SirlError, match=message):
        parse_script(script, small_pool)


def test_active_answers_stay_unscored_in_the_quality_measures_and_after_a_csv(make_study, tmp_path):
    study, other = make_study(ACTIVE), make_study(ACTIVE)
    simulate(study.folder, 1)
    assert read_overview(study, "simulated").people[0].scenario.total == 6
    export(study.folder, tmp_path / "out", "simulated")
    import_answers(other.folder, tmp_path / "out/preference.csv", kind="simulated")
    scorable = used_answers(other.store, "simulated").scorable("preference")
    assert (len(scorable), scorable.sum()) == (20, 6)
