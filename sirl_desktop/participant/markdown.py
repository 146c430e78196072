"""The script's Markdown as rich text for a label."""

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from sirl_desktop.scene.direction import runs_right_to_left

# No raw HTML, pictures or links: a script must not make the window read a file or leave the study.
_PARSER = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["image", "link", "autolink"])
_STYLE = (
    "<style>p, li { line-height: 125%; } li { margin-bottom: 4px; } blockquote { color: #3d2f8f; }"
    "th, td { padding: 2px 8px; }</style>"
)


def rich_text(markdown: str) -> str:
    """Each paragraph, heading, list or table runs in the direction of its own words."""
    tree = SyntaxTreeNode(_PARSER.parse(markdown))
    for block in tree.children:
        parts = block.to_tokens()
        words = " ".join(token.content for token in parts)
        # A block without words, such as a number, follows the whole text.
        direction = _direction(words if any(map(str.isalpha, words)) else markdown)
        for token in parts:
            if token.nesting == 1:
                token.attrSet("dir", direction)
        if block.type == "table" and direction == "rtl":
            _mirror(block)
    return f"{_STYLE}{_PARSER.renderer.render(tree.to_tokens(), _PARSER.options, {})}"


def _mirror(table: SyntaxTreeNode) -> None:
    """Qt lays every table out from the left, so this moves it to the right and reverses its columns."""
    table.attrs["align"] = "right"
    for row in [node for node in table.walk() if node.type == "tr"]:
        row.children.reverse()


def rich_line(markdown: str) -> str:
    return f'<div dir="{_direction(markdown)}">{_PARSER.renderInline(markdown)}</div>'


def _direction(text: str) -> str:
    return "rtl" if runs_right_to_left(text) else "ltr"
