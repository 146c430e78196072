"""The questionnaire phase of a script: its questions, their scales, and the subscales that they form."""

from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from sirl_desktop.study.script.phases import ScriptSection, Text, added_setting, require_distinct

_Trimmed = Annotated[str, StringConstraints(strip_whitespace=True)]
_Value = Annotated[int, Field(ge=-10_000, le=10_000)]
_RATING_SETTINGS = ("low", "high", "minimum", "step", "subscale", "reverse", "items")
# The settings that each kind of question has, besides name, kind, text and required.
SETTINGS_OF_KIND = {
    "likert": ("points", "labels", *_RATING_SETTINGS),
    "slider": ("maximum", *_RATING_SETTINGS),
    "choice": ("options",),
    "text": (),
}
KIND_SETTINGS = tuple(dict.fromkeys(name for names in SETTINGS_OF_KIND.values() for name in names))


class Item(ScriptSection):
    """One row of a grid: a statement, a pair of words, or both. It is rated on its question's scale."""

    name: Text  # identifies it in exports
    text: _Trimmed = ""
    low: _Trimmed = ""  # by default, the question's
    high: _Trimmed = ""
    subscale: _Trimmed = ""
    reverse: bool = False

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not (self.text or (self.low and self.high)):
            raise ValueError("an item needs a text, or a pair of words as low and high")
        return self


class Question(ScriptSection):
    name: Text  # identifies it in exports
    kind: Literal["likert", "slider", "choice", "text"]
    text: _Trimmed = ""  # with items, the stem above them
    required: bool = False
    options: tuple[Text, ...] = ()
    points: Annotated[int, Field(ge=2, le=21)] = 7
    low: str = ""  # the words at the two ends of the scale
    high: str = ""
    labels: tuple[_Trimmed, ...] = added_setting(())  # one for each point
    minimum: _Value | None = added_setting(None)  # by default 1 for a likert and 0 for a slider
    maximum: _Value = added_setting(100)
    step: Annotated[int, Field(ge=1, le=10_000)] = added_setting(1)
    subscale: _Trimmed = added_setting("")
    reverse: bool = added_setting(False)  # the highest value scores as the lowest
    items: Annotated[tuple[Item, ...], Field(max_length=200)] = added_setting(())

    @property
    def scale(self) -> range:
        """The values that can be given, from the `low` end. It is empty for a choice or a text."""
        if self.kind == "likert":
            first = 1 if self.minimum is None else self.minimum
            return range(first, first + self.points * self.step, self.step)
        if self.kind == "slider":
            return range(self.minimum or 0, self.maximum + 1, self.step)
        return range(0)

    @property
    def ends(self) -> tuple[str, str]:
        """The words for the lowest and the highest value."""
        return (self.labels[0], self.labels[-1]) if self.labels else (self.low, self.high)

    @property
    def asked(self) -> list["Question"]:
        """One question for each reply: itself, or each of its items with the stem before the item's text."""
        return [self._asking(item) for item in self.items] or [self]

    def _asking(self, item: Item) -> "Question":
        own = {name: value for name, value in item if value}
        words = item.text or f"{item.low} – {item.high}"
        return self.model_copy(update=own | {"text": f"{self.text} {words}".strip(), "items": ()})

    @model_validator(mode="after")
    def _settings_fit_the_kind(self) -> Self:
        if self.kind == "choice" and len(self.options) < 2:
            raise ValueError('a choice needs two or more options, such as options = ["Yes", "No"]')
        if self.kind != "choice" and self.options:
            raise ValueError('only a choice has options; remove them or set kind = "choice"')
        require_distinct(self.options, "option")
        for name in KIND_SETTINGS:
            # Stored scripts have points, low and high in questions of every kind, so those are let pass.
            allowed = name in ("points", "low", "high", *SETTINGS_OF_KIND[self.kind])
            if not allowed and getattr(self, name) != Question.model_fields[name].default:
                raise ValueError(f"a {self.kind} question has no {name}; remove it or change the kind")
        if not (self.text or self.items or (self.scale and all(self.ends))):
            raise ValueError("a question needs a text; a scale can instead have items, or both low and high")
        return self

    @model_validator(mode="after")
    def _scale_is_whole(self) -> Self:
        if self.kind == "slider" and (len(self.scale) < 2 or self.scale[-1] != self.maximum):
            raise ValueError("a slider's maximum must lie a whole number of steps above its minimum")
        if self.labels and len(self.labels) != self.points:
            raise ValueError(
                f"there are {len(self.labels)} labels for {self.points} points; give one for each"
            )
        if self.labels and any(each.low or each.high for each in self.asked):
            raise ValueError("labels name every point, the ends too; remove either them, or low and high")
        return self


class QuestionnairePhase(ScriptSection):
    kind: Literal["questionnaire"]
    title: str = ""
    text: str = ""
    question: Annotated[tuple[Question, ...], Field(min_length=1)]

    @property
    def asked(self) -> list[Question]:
        """One question for each reply, so a grid gives one for each of its items."""
        return [each for question in self.question for each in question.asked]

    @property
    def subscales(self) -> dict[str, list[Question]]:
        """The questions of each subscale. An item counts towards its own subscale and its grid's."""
        found: dict[str, list[Question]] = {}
        for question in self.question:
            for each in question.asked:
                for name in dict.fromkeys(filter(None, (question.subscale, each.subscale))):
                    found.setdefault(name, []).append(each)
        return found

    @model_validator(mode="after")
    def _questions_agree(self) -> Self:
        require_distinct((question.name for question in self.asked), "question name")
        for name, questions in self.subscales.items():
            if len({(each.scale[0], each.scale[-1]) for each in questions}) > 1:
                raise ValueError(
                    f"the questions of subscale {name!r} have different ranges, so they cannot be averaged; "
                    "give them the same lowest and highest value"
                )
        return self
