"""Moves that open a new dimension."""

from collections.abc import Iterator
from dataclasses import replace

from learning.encoders.fast.search.edits import Edit, best_rows, ranked
from learning.encoders.fast.search.site import Site


def open_term(site: Site) -> list[Edit]:
    """Open it with the best single term or descriptor."""
    return site.slot.term_edits(site.library) if site.has_room else []


def open_block(site: Site) -> list[Edit]:
    """Open it with one of the two most promising broad blocks."""
    return ranked(map(site.slot.block_edit, site.library.stock.broad))[:2] if site.has_room else []


def open_view(site: Site) -> list[Edit]:
    """Open it with one direction of the most promising wide view."""
    blocks = site.library.stock.wide_blocks
    if not (site.has_room and blocks):
        return []
    promise = site.slot.promise(site.library)[: len(blocks)]
    return [site.slot.block_edit(blocks[index]) for index in best_rows(promise, 1)]


def open_learned_length(site: Site) -> Iterator[Edit]:
    """Open it with the length of a learned mix of channels."""
    if site.has_room:
        for mixture in site.library.stock.mixtures:
            yield from ranked(site.slot.started(*start) for start in mixture.stretching(site.slot.pull))[:2]


def split(site: Site) -> Iterator[Edit]:
    """Open it with the second largest part of another dimension, which may be the sum of two."""
    for dimension, values in enumerate(site.posterior.embedding):
        parts = sorted(site.posterior.parts_of(dimension), key=lambda part: -part.output.std())
        if (
            site.has_room
            and len(parts) > 1
            and parts[1].output.std() > site.settings.small_part * values.std()
        ):
            # The part was held back while it had to share, so it starts a little larger.
            yield Edit(0, (replace(parts[1].scaled(1.3), dimension=site.dimension),), (parts[1],))
