"""Jobs and method tables name their functions in strings, which neither mypy nor import-linter can see."""

import ast
import pkgutil
import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
SOURCES = [path for package in ("learning", "sirl_desktop") for path in (ROOT / package).rglob("*.py")]
MODULE = r"(learning|sirl_desktop)\.[\w.]*"


def nodes(kind):
    trees = (ast.parse(path.read_text(encoding="utf-8")) for path in SOURCES)
    return [node for tree in trees for node in ast.walk(tree) if isinstance(node, kind)]


def test_every_name_in_a_string_exists():
    texts = {node.value for node in nodes(ast.Constant) if isinstance(node.value, str)}
    names = {text for text in texts if re.fullmatch(rf"{MODULE}(:\w+)?", text)}
    assert {"sirl_desktop.results.training:train", "learning.encoders.pca:fit"} <= names
    for name in names:
        assert pkgutil.resolve_name(name) is not None


def test_no_name_is_put_together_from_pieces():
    pieced = [ast.unparse(node) for node in nodes(ast.JoinedStr)]
    assert [text for text in pieced if re.match(rf"f.({MODULE}|\{{__name__\}}:)", text)] == []
