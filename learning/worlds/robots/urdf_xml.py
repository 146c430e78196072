"""The XML of a URDF file, with any xacro macros expanded, and the other files that it names."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from unittest.mock import patch
from urllib.parse import unquote
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from learning.errors import SirlError
from learning.extras import installed, missing_extra

MAX_MODEL_BYTES = 20_000_000
_KEEP_TOGETHER = (
    "Keep the model in its package's folder, with other packages beside that one or on ROS_PACKAGE_PATH."
)


def read_xml(path: Path, xacro_arguments: Mapping[str, str] | None = None) -> Element:
    """The root element of a robot's model."""
    if path.stat().st_size > MAX_MODEL_BYTES:
        raise SirlError(f"{path} is larger than a model may be ({MAX_MODEL_BYTES // 10**6} MB).")
    try:
        root = _parsed(path.read_bytes().lstrip())  # ROS allows blank lines first
    except (expat.ExpatError, ValueError, LookupError) as error:
        raise SirlError(f"{path} is not a usable URDF or MJCF file: {error}.") from error
    for element in root.iter():
        values = "".join(element.attrib.values())
        substitutes = "${" in values or ("$(" in values and element.tag in ("origin", "mesh"))
        if element.tag.startswith("xacro:") or substitutes:
            return _parsed(_expanded(path, xacro_arguments or {}))
    return root


def _parsed(text: bytes | str) -> Element:
    """Namespaces are ignored, as ROS ignores them. Many models use prefixes that they never declare."""
    parser, builder = expat.ParserCreate(), TreeBuilder()
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.Parse(text, True)
    return builder.close()


def _expanded(path: Path, arguments: Mapping[str, str]) -> str:
    if not installed("xacro"):
        raise missing_extra("robots", f"Reading the xacro macros in {path.name}")
    import xacro

    def find(package: str) -> str:
        folders = [*(each / package for each in _package_roots(path)), *path.parents[:3]]
        for folder in filter(Path.is_dir, folders):
            manifest = folder / "package.xml"
            if folder.name == package or (
                manifest.is_file() and f">{package}<".encode() in manifest.read_bytes()
            ):
                return folder.as_posix()
        raise SirlError(f"the package {package} was not found. {_KEEP_TOGETHER}")

    try:
        # The library finds packages only through an installed ROS.
        with patch("xacro.substitution_args._eval_find", find):
            return str(xacro.process_file(str(path), mappings=dict(arguments)).toxml())
    except Exception as error:  # a macro is a Python expression, which can fail in any way
        reason = " ".join(str(error).split()).rstrip(".")
        raise SirlError(
            f"The xacro macros in {path.name} cannot be expanded: {reason}. "
            f'Give any arguments after the path, as in "{path.name} name:=value".'
        ) from error


def _package_roots(model: Path) -> list[Path]:
    """Where packages may lie: in the folders above the model, then where a ROS installation says."""
    roots = list(model.parents)
    for variable, below in (("ROS_PACKAGE_PATH", ""), ("AMENT_PREFIX_PATH", "share")):
        roots += [Path(each) / below for each in os.environ.get(variable, "").split(os.pathsep) if each]
    return roots


def mesh_path(urdf: Path, written: str) -> Path:
    """The file that a URDF means by a mesh's path or address."""
    scheme, _, name = unquote(written).replace("\\", "/").rpartition("://")
    name = re.sub(r"^/(?=[A-Za-z]:/)", "", name)  # file:///C:/ on Windows
    candidates = [urdf.parent / name]
    if scheme in ("package", "model"):
        # A package that was downloaded on its own is often in a folder of another name.
        renamed = [folder / name.partition("/")[2] for folder in urdf.parents[:3]]
        candidates = [*(folder / name for folder in _package_roots(urdf)), *renamed]
    if found := next(filter(Path.is_file, candidates), None):
        return found
    raise SirlError(f"{urdf.name} uses the mesh {written}, which was not found. {_KEEP_TOGETHER}")
