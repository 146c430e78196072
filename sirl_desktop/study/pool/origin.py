"""Whether a pool was generated, and whether that was for the script as it is now. It loads no simulator."""

import hashlib
import json

from learning.worlds.generating.arm import GRIP
from learning.worlds.pool import Pool
from sirl_desktop.study.script.model import Script

_PREFIX = "generated-"


def design_name(script: Script) -> str:
    """Begins each source ID of a generated pool. It is a hash of all that the paths depend on."""
    design = script.generate and script.generate.model_dump(exclude_defaults=True)
    solids = [each.model_dump(exclude={"name", "colour"}, exclude_defaults=True) for each in script.object]
    return _PREFIX + hashlib.sha256(json.dumps([design, solids], sort_keys=True).encode()).hexdigest()[:8]


def is_generated(pool: Pool) -> bool:
    return pool.source_ids[0].startswith(_PREFIX) and pool.scene.traced_link == GRIP


def is_outdated(pool: Pool, script: Script) -> bool:
    """Whether the script's objects or its design have changed since the pool was generated."""
    return is_generated(pool) and pool.source_ids[0].partition("/")[0] != design_name(script)
