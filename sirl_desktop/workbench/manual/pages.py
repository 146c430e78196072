"""The manual's pages: where they are, their order, and their Markdown as HTML."""

import re
from pathlib import Path

from markdown_it import MarkdownIt

from learning.resources import resource

FIRST_PAGE = "first-study.md"
CONTENTS = {
    "Using it": (
        FIRST_PAGE,
        "installing.md",
        "stimuli.md",
        "own-data.md",
        "video.md",
        "script.md",
        "running-a-study.md",
        "findings.md",
        "results.md",
        "personal-reward.md",
        "plugins.md",
    ),
    "Reference": (
        "methods.md",
        "learner.md",
        "policies.md",
        "jaco-world.md",
        "robosuite-world.md",
        "formats.md",
        "architecture.md",
    ),
    "Evidence": (
        "learner-benchmark.md",
        "choosing-methods.md",
        "reproduction.md",
        "pools.md",
        "performance.md",
    ),
}
_PARSER = MarkdownIt("commonmark", {"html": False}).enable("table")


def manual_folder() -> Path:
    """A wheel has `docs` among its resources, and a checkout beside them."""
    packaged = resource("manual")
    return packaged if packaged.is_dir() else packaged.resolve().parents[1] / "docs"


def title(page: str) -> str:
    with (manual_folder() / page).open(encoding="utf-8") as lines:
        return next(lines).strip("# \n").replace("`", "")


def page_html(path: Path) -> str:
    """Each heading gets the anchor that GitHub gives it, so that one link serves both."""
    tokens = _PARSER.parse(path.read_text(encoding="utf-8"))
    for place, token in enumerate(tokens):
        if token.type == "heading_open":
            token.attrSet("id", re.sub(r"[^\w -]", "", tokens[place + 1].content.lower()).replace(" ", "-"))
    return str(_PARSER.renderer.render(tokens, _PARSER.options, {}))
