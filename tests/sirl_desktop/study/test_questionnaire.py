"""What a script may say about questions, and how pasted lines become items."""

import pytest

from learning.errors import SirlError
from sirl_desktop.study.editing import ScriptDraft
from sirl_desktop.study.script.pasted_items import read_items
from sirl_desktop.study.script.reader import parse_script

QUESTION = '[[phase]]\nkind = "questionnaire"\n[[phase.question]]\nname = "q"\n'
LIKERT, SLIDER = 'kind = "likert"\ntext = "?"\n', 'kind = "slider"\ntext = "?"\n'


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ('kind = "likert"\nlow = "Cold"', "needs a text"),
        (LIKERT + "points = 22", "less than or equal to 21"),
        (LIKERT + 'labels = ["No", "Yes"]', "2 labels for 7 points"),
        (LIKERT + 'points = 2\nlabels = ["No", "Yes"]\nlow = "Never"', "remove either"),
        (LIKERT + "maximum = 9", "a likert question has no maximum"),
        (LIKERT + 'items = [{ name = "a" }]', "line 7, .*items 1: an item needs a text"),
        (LIKERT + 'items = [{ name = "a", text = "?", reversed = true }]', "write reverse"),
        (LIKERT + 'items = [{ name = "a", text = "?" }, { name = "a", text = "!" }]', "'a' is used twice"),
        (SLIDER + "step = 7", "whole number of steps"),
        (SLIDER + "minimum = 100", "whole number of steps"),
        ('kind = "text"\ntext = "?"\nsubscale = "s"', "a text question has no subscale"),
        (
            f'{LIKERT}subscale = "s"\n[[phase.question]]\nname = "r"\n{SLIDER}subscale = "s"',
            "different ranges",
        ),
    ],
)
def test_a_mistake_is_named(settings, message):
    with pytest.raises(SirlError, match=message):
        parse_script(QUESTION + settings)


@pytest.mark.parametrize(
    ("line", "item"),
    [
        ("3. It made 2 or 3 stops.", {"text": "It made 2 or 3 stops."}),
        ("12\tIt hummed.\t\t\r\n", {"text": "It hummed."}),
        ("• It hummed. (r)", {"text": "It hummed.", "reverse": True}),
        ("Jerky | Flowing", {"low": "Jerky", "high": "Flowing"}),
        ("\tJerky\tFlowing", {"low": "Jerky", "high": "Flowing"}),
        ("Jerky\t1\t2\t3\tFlowing", {"low": "Jerky", "high": "Flowing"}),
        ("Very jerky  −2 −1 0 +1 +2  Flowing", {"low": "Very jerky", "high": "Flowing"}),
        ("Tiring? | 0 | 100", {"text": "Tiring?", "low": "0", "high": "100"}),
    ],
)
def test_a_pasted_line_becomes_an_item(line, item):
    assert read_items(line, "item", ["item_1"]) == [{"name": "item_2", **item}]


def test_a_line_with_too_many_parts_is_quoted():
    with pytest.raises(SirlError, match="has 5 parts"):
        read_items("a|b|c|d|e", "item")


def test_items_written_as_tables_of_their_own_can_be_replaced(make_study):
    draft = ScriptDraft(make_study(f'{QUESTION}{LIKERT}[[phase.question.items]]\nname = "a"\ntext = "Old"'))
    draft.set(("phase", 0, "question", 0, "items"), read_items('# Trust\nNew "one"\nNew two', "item"))
    asked = draft.script().phase[0].asked
    assert [(each.name, each.text) for each in asked] == [
        ("trust_1", '? New "one"'),
        ("trust_2", "? New two"),
    ]
