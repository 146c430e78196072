import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from learning.errors import SirlError
from sirl_desktop.study.editing import ScriptDraft
from sirl_desktop.study.script.changes import effects_of_edit
from sirl_desktop.study.session.start import start_session
from sirl_desktop.study.templates import template_script

SCRIPT = '''# About the study
seed = 1  # never change

# About the welcome
[[phase]]
kind = "instructions"
text = """
[[phase]]
# not a comment
"""

# About the queries
[[phase]]
kind = "similarity"
queries = 10  # enough
'''


def comments(text):
    return sorted(re.findall(r"#.*", text))


def test_edits_keep_every_comment_and_move_them_with_their_phase(make_study):
    study = make_study(SCRIPT)
    draft = ScriptDraft(study)
    draft.set(("phase", 1, "queries"), 20)
    draft.set(("phase", 0, "title"), "Hello")
    draft.set(("phase", 1, "aids", "tilt"), False)
    draft.set(("words", "confirm"), "Bestätigen")
    draft.swap_with_next(("phase", 0))
    draft.insert(("scenario", 0), {"name": "high", "text": "Up"})
    draft.insert(("phase", 2), {"kind": "questionnaire"})
    draft.insert(
        ("phase", 2, "question", 0), {"name": "q", "kind": "choice", "text": "?", "options": ["a", "b"]}
    )
    draft.save()
    script, text = study.read_script(), study.script_path.read_text(encoding="utf-8")
    assert [phase.kind for phase in script.phase] == ["similarity", "instructions", "questionnaire"]
    assert (script.phase[0].queries, script.phase[0].aids, script.words.confirm) == (
        20,
        {"tilt": False},
        "Bestätigen",
    )
    assert script.phase[1].text == "[[phase]]\n# not a comment"
    assert comments(text) == comments(SCRIPT)
    assert '# About the queries\n[[phase]]\nkind = "similarity"\nqueries = 20  # enough' in text
    assert text.index("[[scenario]]") < text.index("[[phase]]")


def test_the_template_survives_an_edit_and_its_reverse(make_study, jaco_pool):
    draft = ScriptDraft(make_study(template_script("jaco-study"), jaco_pool))
    before = draft.text
    for place, old, new in ((("aids", "shadow"), True, False), (("phase", 1, "question", 2, "points"), 5, 9)):
        draft.set(place, new)
        assert draft.modified
        draft.set(place, old)
    draft.swap_with_next(("phase", 1))
    draft.swap_with_next(("phase", 1))
    assert draft.text == before


def test_any_text_comes_back_as_typed(make_study):
    study = make_study(SCRIPT)

    @settings(max_examples=200)
    @given(st.text(st.sampled_from("a\"'\\\n\t#[]=é ")).map(lambda text: f"x{text}"))
    def check(text):
        draft = ScriptDraft(study)
        draft.set(("phase", 0, "text"), text)
        draft.set(("phase", 1, "queries"), 4)
        assert [draft.data()["phase"][0]["text"], draft.data()["phase"][1]["queries"]] == [text, 4]

    check()


def test_saving_refuses_a_mistake_and_another_programs_change(make_study):
    study = make_study(SCRIPT)
    draft = ScriptDraft(study)
    draft.set(("phase", 1, "queries"), 0)
    with pytest.raises(SirlError, match="queries"):
        draft.save()
    draft.set(("phase", 1, "queries"), 5)
    study.script_path.write_text(SCRIPT + "# mine\n")
    with pytest.raises(SirlError, match="another program"):
        draft.save()
    assert study.script_path.read_text().endswith("# mine\n")


def test_an_edit_says_what_it_affects_once_there_are_real_sessions(make_study):
    study = make_study(SCRIPT)
    draft = ScriptDraft(study)
    draft.set(("phase", 1, "queries"), 20)
    draft.set(("seed",), 2)
    draft.remove(("phase", 0))
    start_session(study, "pilot", "pilot")
    assert effects_of_edit(study.store, draft.script()) == []
    start_session(study, "P1")
    assert effects_of_edit(study.store, study.read_script()) == []
    said = "\n".join(effects_of_edit(study.store, draft.script()))
    for effect in (
        "queries from 10 to 20",
        "other shared queries",
        "what was phase 1 (instructions)",
        "keep their own script",
    ):
        assert effect in said
