"""The manual's examples run, its links lead somewhere, and Help lists all of it."""

import re
import sys
from pathlib import Path
from types import ModuleType

import numpy as np
import pytest

import learning
from sirl_desktop.study.answers import used_answers
from sirl_desktop.study.folder import Study, create_study
from sirl_desktop.study.simulation import simulate
from sirl_desktop.workbench.manual.pages import CONTENTS, page_html
from sirl_desktop.workbench.navigation import PAGES
from tests.conftest import SHORT_SCRIPT

ROOT = Path(__file__).parents[1]
MANUAL = sorted((ROOT / "docs").glob("*.md"))
EVERY_PAGE = [ROOT / "README.md", *MANUAL]


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


@pytest.fixture
def given(small_pool, tmp_path, monkeypatch):
    """What the examples suppose a reader to have: a study in the working directory, and its arrays."""
    monkeypatch.chdir(tmp_path)
    simulate(create_study(tmp_path / "my-study", SHORT_SCRIPT, small_pool), 2, preset="exact")
    with Study("my-study") as study:
        study.store.execute(
            "UPDATE sessions SET kind = 'real', participant = 'P0' || rowid, participant_key = 'p0' || rowid"
        )
        answers = used_answers(study.store, "real")
    trajectories, pairs = small_pool.trajectories, answers.pairs
    return {
        "trajectories": trajectories,
        "times": small_pool.times,
        "names": small_pool.channel_names,
        "features": small_pool.features,
        "embeddings": learning.fit_encoder(trajectories, [], method="pca").embed(trajectories),
        "participants": answers.people("similarity"),
        **dict.fromkeys(("triplets", "asked", "queries_of_three"), answers.triplets),
        **dict.fromkeys(("pairs", "their_pairs", "queries_of_two"), pairs),
        **dict.fromkeys(("ties", "their_ties"), np.zeros(len(pairs), bool)),
    }


@pytest.mark.parametrize("page", list(filter(examples, EVERY_PAGE)), ids=lambda page: page.stem)
def test_the_python_examples_run(page, given, monkeypatch):
    """In a module of their own, as a script is, because a registered function is looked up by name."""
    script = ModuleType("example")
    vars(script).update(given)
    if page.stem == "personal-reward":  # a saved reward takes an arm's joints alone
        script.trajectories = given["trajectories"][..., :7]
    monkeypatch.setitem(sys.modules, script.__name__, script)
    for code in examples(page):
        before = dict(vars(script))
        exec(compile(code, page.name, "exec"), vars(script))
        assert any(before.get(name) is not value for name, value in vars(script).items())


def leads_somewhere(page, link):
    name, _, heading = link.partition("#")
    target = page.parent / name if name else page
    return target.exists() and (not heading or f'id="{heading}"' in page_html(target))


@pytest.mark.parametrize("page", EVERY_PAGE, ids=lambda page: page.stem)
def test_every_link_and_picture_is_there(page):
    links = re.findall(r'(?:href|src)="(?!https?:)([^"]+)"', page_html(page))
    assert [link for link in links if not leads_somewhere(page, link)] == []


def test_help_and_the_readme_list_every_page():
    names = [page.name for page in MANUAL]
    assert sorted(name for group in CONTENTS.values() for name in group) == names
    assert [name for name in names if f'"docs/{name}"' not in page_html(ROOT / "README.md")] == []
    assert all(leads_somewhere(MANUAL[0], step.manual) for step in PAGES.values())
