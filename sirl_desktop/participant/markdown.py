"""The script's Markdown as rich text for a label."""

from markdown_it import MarkdownIt

# No raw HTML, pictures or links: a script must not make the window read a file or leave the study.
_PARSER = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["image", "link", "autolink"])
_STYLE = (
    "<style>p, li { line-height: 125%; } li { margin-bottom: 4px; } blockquote { color: #3d2f8f; }</style>"
)


def rich_text(markdown: str) -> str:
    return f"{_STYLE}{_PARSER.render(markdown)}"


def rich_line(markdown: str) -> str:
    return f"<span>{_PARSER.renderInline(markdown)}</span>"
