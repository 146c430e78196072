"""Rebuilds the shipped pool: `python -m learning.worlds.robosuite`. Needs the robosuite extra."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from rich.progress import Progress

from learning.errors import SirlError
from learning.extras import installed, missing_extra
from learning.resources import resource
from learning.worlds.robosuite.storage import save_episodes
from learning.worlds.robosuite.world import POOLS

SHIPPED = resource(POOLS["robosuite"])


def rebuild(
    episodes: Annotated[int, typer.Option(min=1, help="Of 50 states each.")] = 1000,
    out: Annotated[Path, typer.Option(dir_okay=False, help="The file to write.")] = SHIPPED,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1)] = 0,
) -> None:
    """Gather the states that SAC meets while it learns from an RND bonus alone."""
    if not all(map(installed, ("robosuite", "mujoco", "stable_baselines3"))):
        raise missing_extra("robosuite", "Rebuilding the pool")
    from learning.worlds.robosuite.exploration import explore

    out.parent.mkdir(parents=True, exist_ok=True)
    with Progress() as bar:
        task = bar.add_task("SAC with RND", total=1)
        states, _ = explore(episodes, seed, lambda fraction: bar.update(task, completed=fraction))
    save_episodes(out, states)


if __name__ == "__main__":
    try:
        typer.run(rebuild)
    except (SirlError, OSError) as error:
        sys.exit(str(error))
