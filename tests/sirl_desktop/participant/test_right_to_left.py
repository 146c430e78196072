"""Each text here is "A" and then Hebrew. Read from the right, the A comes first, so it is drawn rightmost."""

import re

import numpy as np
import pytest
from PySide6.QtWidgets import QLabel, QPushButton, QRadioButton

from sirl_desktop.participant.markdown import rich_line, rich_text
from sirl_desktop.scene.direction import runs_right_to_left
from sirl_desktop.scene.widgets import button, label, literal, rich_label
from tests.sirl_desktop.driving import pixels

YODS = "\N{HEBREW LETTER YOD}" * 12  # small letters that hang from the top, so only the A has ink low down
TEXT = f"A {YODS}"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A עדיף", True),
        ("A أفضل من B", True),
        ("אישור (Enter)", True),
        ("שלום means hello in Hebrew", False),
        ("A is better", False),
        ("12", False),
    ],
)
def test_direction_follows_the_words_and_not_the_first_letter(text, expected):
    assert runs_right_to_left(text) == expected


@pytest.mark.parametrize(
    "make",
    [
        lambda: label(TEXT),
        lambda: label(TEXT, wrap=False),
        lambda: button(TEXT, print),
        lambda: QRadioButton(literal(TEXT)),
        lambda: rich_label(rich_line(TEXT)),
        lambda: rich_label(rich_text(TEXT)),
        lambda: rich_label(rich_text(f"# {TEXT}")),
        lambda: rich_label(rich_text(f"| A | {YODS} |\n|-|-|")),
    ],
)
def test_the_first_word_is_drawn_rightmost(qtbot, make):
    qtbot.addWidget(widget := make())
    widget.setStyleSheet(
        "* { background: white; color: black; border: 0; font: 30px 'DejaVu Sans'; }"
        "*::indicator { width: 0; border: 0; }"
    )
    widget.resize(600, 100)
    rows, columns = np.nonzero(pixels(widget.grab().toImage()).max(axis=-1) < 100)
    foot_of_the_a = columns[rows >= rows.max() - 1]
    assert foot_of_the_a.min() > np.median(columns)


def test_every_text_that_a_participant_reads_is_given_its_direction(sit_down):
    words = "".join(f'{name} = "{TEXT}"\n' for name in ("prefer", "preference_prompt", "scenario", "proceed"))
    _, window = sit_down(
        f'scenario = [{{ name = "s", text = "{TEXT}" }}]\n[words]\n{words}'
        f'[[phase]]\nkind = "instructions"\ntitle = "{TEXT}"\ntext = "- {TEXT}"\n'
        f'examples = [{{ trajectory = 0, caption = "{TEXT}" }}]\n'
        f'[[phase]]\nkind = "questionnaire"\nquestion = [{{ name = "a", kind = "likert", text = "{TEXT}", '
        f'low = "{TEXT}" }}, {{ name = "b", kind = "choice", text = "{TEXT}", options = ["{TEXT}", "B"] }}]\n'
        '[[phase]]\nkind = "preference"\nqueries = 1\n'
    )
    seen = []
    for _ in range(3):
        widgets = [each for kind in (QLabel, QPushButton, QRadioButton) for each in window.findChildren(kind)]
        seen += [each.text() for each in widgets if each.isVisible() and YODS in each.text()]
        if window.reading_page:
            window.reading_page.buttons[0].click()
    assert len(seen) == 4 + 5 + 4
    assert all(re.search('^\N{RIGHT-TO-LEFT MARK}|dir="rtl"', text) for text in seen)
