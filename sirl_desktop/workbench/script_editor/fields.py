"""A form for one table of the script, made from that table's model."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QFormLayout,
    QLineEdit,
    QPlainTextEdit,
    QWidget,
)

from sirl_desktop.scene.widgets import label
from sirl_desktop.study.script.method_names import study_encoders
from sirl_desktop.study.script.model import Script
from sirl_desktop.study.script.reader import Place

Change = Callable[[Place, Any], None]

# A setting that is not named here is shown under its own name.
_LABELS = {
    "tick_boxes": "Boxes to tick, one a line",
    "prompt": "Question above the panes",
    "playback_seconds": "Playback time, s",
    "require_playback": "Confirm only after one full playback",
    "allow_skip": "Offer “Can’t tell”",
    "allow_tie": "Offer “About equal”",
    "practice": "Practice, left out of results",
    "shared": "Of these, the same for everyone",
    "repeats": "Repeats, on top",
    "catch": "Catch trials, on top",
    "break_every": "Offer a break every",
    "choose": "Choose queries by",
    "random_share": "If active: share that stays random",
    "encoder": "If active: encoder that chooses",
    "belief": "If active: reward model",
    "fallback": "If active: before any training",
    "stop_below_bits": "If active: stop below, bits",
    "demonstrations": "Demonstrations, as “4, 8: scenario”",
    "preselected": "First queries, one a line",
    "examples": "Examples, as “12: caption”",
    "options": "Options, one a line",
    "design": "Conditions vary … participants",
    "pilot_only": "Every session is a pilot",
    "size": "Size, m",
    "position": "Position, m",
    "rpy_degrees": "Roll, pitch, yaw, degrees",
    "low": "Low end",
    "high": "High end",
    "labels": "Labels, one a point",
    "minimum": "Lowest value",
    "subscale": "Subscale or total",
    "maximum": "Highest value",
    "reverse": "Reverse in scores",
    "methods": "Method to test, then its rivals",
    "ask": "Ask for a",
}
_SWITCHES = {"aids": "Aid", "controls": "Control"}  # tables of things to turn on or off
_FIRST = (
    "name",
    "title",
    "kind",
    "text",
    "queries",
    "methods",
    "ask",
    "points",
    "low",
    "high",
    "practice",
    "shared",
    "repeats",
    "catch",
)


def _whole(word: str) -> int | str:
    """What is not a number is passed on as typed, for the script's own check to explain."""
    return int(word) if word.removeprefix("-").isdecimal() else word


def _real(word: str) -> float | str:
    return float(word) if re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)", word) else word


def _example(line: str) -> dict[str, object]:
    trajectory, _, caption = line.partition(":")
    return {"trajectory": _whole(trajectory.strip()), "caption": caption.strip()}


def _indices(line: str) -> list[int | str]:
    return list(map(_whole, re.findall(r"[^\s,;]+", line)))


def _demonstrations(line: str) -> dict[str, object]:
    trajectories, _, scenario = line.partition(":")
    return {"trajectories": _indices(trajectories), "scenario": scenario.strip()}


# For lists that are typed a line an item: how to write an item, and how to read one.
_LINES: dict[str, tuple[Callable[[Any], str], Callable[[str], Any]]] = {
    "options": (str, str),
    "methods": (str, str),
    "letters": (str, str),
    "labels": (str, str),
    "tick_boxes": (str, str),
    "preselected": (lambda query: ", ".join(map(str, query)), _indices),
    "demonstrations": (
        lambda each: f"{', '.join(map(str, each.get('trajectories', ())))}: {each.get('scenario', '')}",
        _demonstrations,
    ),
    "examples": (lambda example: f"{example.get('trajectory', '')}: {example.get('caption', '')}", _example),
}


def build_form(
    model: type[BaseModel],
    values: dict[str, Any],
    features: Sequence[str],
    change: Change,
    names: Sequence[str],
) -> QFormLayout:
    """Makes a widget for each of `names`, named after it. `change` gets a place in the table and a value."""
    form = QFormLayout(fieldGrowthPolicy=QFormLayout.FieldGrowthPolicy.ExpandingFieldsGrow)

    def add(text: str, place: Place, make: Callable[[Callable[[Any], None]], QWidget]) -> None:
        widget = make(partial(change, place))
        widget.setObjectName(".".join(map(str, place)))
        form.addRow(label(text, wrap=False), widget)

    for name in sorted(names, key=lambda name: _FIRST.index(name) if name in _FIRST else len(_FIRST)):
        if name in _SWITCHES:
            usual = "On by default" if model is Script else "As elsewhere"
            switch_names, _ = get_args(model.model_fields[name].annotation)
            for switch in get_args(switch_names):
                add(
                    f"{_SWITCHES[name]}: {switch.replace('_', ' ')}",
                    (name, switch),
                    partial(_three_way, values.get(name, {}).get(switch), usual),
                )
        elif name == "weights":
            for feature in features:
                add(
                    f"Weight of {feature}",
                    (name, feature),
                    partial(_number, values.get(name, {}).get(feature, 0), -100, 2, ""),
                )
        else:
            text = _LABELS.get(name, name.replace("_", " ").capitalize())
            add(text, (name,), partial(_widget, name, model.model_fields[name], values.get(name)))
    return form


def _value_type(annotation: Any) -> Any:
    """Returns the type of a setting's value, without its constraints and without `| None`."""
    if get_origin(annotation) is Annotated:
        return _value_type(get_args(annotation)[0])
    if get_origin(annotation) in (Union, UnionType):
        return _value_type(next(each for each in get_args(annotation) if each is not NoneType))
    return annotation


def _widget(name: str, field: FieldInfo, value: Any, change: Callable[[Any], None]) -> QWidget:
    default = None if field.is_required() else field.default
    kind, current = _value_type(field.annotation), default if value is None else value
    optional = NoneType in get_args(field.annotation)
    if name in _LINES:
        write, read = _LINES[name]
        return _text_box(
            "\n".join(map(write, current or ())),
            80,
            lambda text: change([read(line.strip()) for line in text.splitlines() if line.strip()] or None),
        )
    if get_origin(kind) is tuple:  # of numbers, such as a position
        numbers = QLineEdit(" ".join(map(str, current or ())), placeholderText="x y z")
        numbers.textEdited.connect(
            lambda text: change(list(map(_real, text.replace(", ", " ").split())) or None)
        )
        return numbers
    if get_origin(kind) is Literal or name == "encoder":
        box = _Choice()
        box.addItems(get_args(kind) or study_encoders())
        box.setCurrentText(str(current))
        box.currentTextChanged.connect(change)
        return box
    if kind is bool and optional:
        return _three_way(value, "As the phase has it", change)
    if kind is bool:
        check = QCheckBox()
        check.setChecked(bool(current))
        check.toggled.connect(change)
        return check
    if name == "minimum":  # a spin box could not be left empty, since 0 is a value here
        line = QLineEdit("" if value is None else str(value), placeholderText="1, or 0 on a slider")
        line.setFixedWidth(150)
        line.textEdited.connect(lambda text: change(_whole(text.strip()) if text.strip() else None))
        return line
    if kind in (int, float):
        return _number(current or 0, 0, 2 if kind is float else 0, "Not set" if optional else "", change)
    if name == "text":
        return _text_box(str(current or ""), 48, lambda text: change(text or None))
    line = QLineEdit(str(value or ""), placeholderText=str(default or ""))
    line.textEdited.connect(lambda text: change(text or None))
    return line


def _text_box(text: str, height: int, change: Callable[[str], None]) -> QWidget:
    box = QPlainTextEdit(text, tabChangesFocus=True)
    box.setFixedHeight(height)
    box.textChanged.connect(lambda: change(box.toPlainText()))
    return box


class _Number(QDoubleSpinBox):
    def wheelEvent(self, event: Any) -> None:
        event.ignore()  # scrolling down a form must not change what it passes over


class _Choice(QComboBox):
    def wheelEvent(self, event: Any) -> None:
        event.ignore()


def _number(value: Any, least: float, decimals: int, unset: str, change: Callable[[Any], None]) -> QWidget:
    box = _Number(decimals=decimals, minimum=least, maximum=1e12)
    box.setSpecialValueText(unset)
    if decimals:
        box.setStepType(QDoubleSpinBox.StepType.AdaptiveDecimalStepType)
    box.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
    box.setFixedWidth(150)
    box.setValue(value if isinstance(value, int | float) else 0)

    def changed(number: float) -> None:
        if unset and not number:
            change(None)
        else:
            change(int(number) if number.is_integer() else number)

    box.valueChanged.connect(changed)
    return box


def _three_way(value: bool | None, unset: str, change: Callable[[Any], None]) -> QWidget:
    box, states = _Choice(), (None, True, False)
    box.addItems([unset, "On", "Off"])
    box.setCurrentIndex(states.index(value) if value in states else 0)
    box.currentIndexChanged.connect(lambda index: change(states[index]))
    return box
