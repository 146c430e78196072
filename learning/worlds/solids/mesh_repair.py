"""Makes anyone's mesh fit to draw: few triangles, all facing outwards, with sharp edges kept sharp."""

import fast_simplification
import numpy as np
import trimesh
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from learning.arrays import Floats, Ints
from learning.worlds.solids.meshes import Mesh, unit

_SHARP = np.cos(np.radians(40))
_FINEST_GRID = 100_000  # cells along the mesh; closer vertices are one
_SHEET = 0.2  # a closed surface's area vectors cancel; where this share is left, both sides can be seen


def drawable(mesh: Mesh, triangles: int) -> Mesh:
    """Repairs a mesh, and simplifies it to about `triangles`. Open sheets also get a back."""
    mesh = _welded(mesh, _FINEST_GRID)
    if len(mesh.faces) > triangles:
        mesh = Mesh(*fast_simplification.simplify(*mesh, target_count=triangles)[:2])
    cells = 128
    # Collapsing edges cannot remove a piece, and CAD models have screws by the hundred.
    while len(mesh.faces) > 1.5 * triangles:
        mesh, cells = _welded(mesh, cells), cells * 3 // 4
    if len(mesh.faces):
        mesh = _creased(*_facing_out(mesh))
    return Mesh(mesh.vertices.astype(np.float32), mesh.faces.astype(np.int32))


def area_vectors(mesh: Mesh) -> Floats:
    """(f, 3): each face's normal times its area."""
    a, b, c = mesh.vertices[mesh.faces].transpose(1, 0, 2)
    return np.cross(b - a, c - a) / 2


def _welded(mesh: Mesh, cells: int) -> Mesh:
    """Joins the vertices in each cell of a grid, and drops the faces that collapse or repeat."""
    low, extent = mesh.vertices.min(axis=0), max(np.ptp(mesh.vertices, axis=0).max(), 1e-12)
    places = np.rint((mesh.vertices - low) * (cells / extent)).astype(np.int64)
    _, first, index = np.unique(places @ (cells + 1) ** np.arange(3), return_index=True, return_inverse=True)
    faces = index[mesh.faces]
    faces = faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]
    distinct = np.unique(np.sort(faces, axis=1), axis=0, return_index=True)[1]
    return Mesh(mesh.vertices[first].astype(np.float64), faces[np.sort(distinct)].astype(np.int32))


def _groups(count: int, pairs: Ints) -> Ints:
    """(count,) labels, equal where a chain of (k, 2) pairs connects two items."""
    graph = coo_array((np.ones(len(pairs)), (pairs[:, 0], pairs[:, 1])), shape=(count, count))
    return np.asarray(connected_components(graph, directed=False)[1])


def _facing_out(mesh: Mesh) -> tuple[Mesh, Ints]:
    """Winds each face to point outwards, and also returns the (k, 2) pairs of neighbouring faces."""
    neighbours, edges = trimesh.graph.face_adjacency(mesh.faces, return_edges=True)  # type: ignore[no-untyped-call]
    faces, count = mesh.faces.copy(), len(mesh.faces)
    # Two neighbours agree when they run along their edge in opposite directions.
    ahead = np.roll(faces, -1, axis=1)[neighbours]
    forwards = ((faces[neighbours] == edges[:, None, :1]) & (ahead == edges[:, None, 1:])).any(axis=2)
    clash = forwards[:, 0] == forwards[:, 1]
    # Each face stands twice, as it is and turned over. A piece then falls into its two consistent sides.
    pairs = neighbours + np.column_stack([np.zeros_like(clash), clash]) * count
    side, other_side = _groups(2 * count, np.vstack([pairs, (pairs + count) % (2 * count)])).reshape(2, -1)
    faces[side > other_side] = faces[side > other_side, ::-1]

    piece = np.minimum(side, other_side)
    vectors, centres = area_vectors(Mesh(mesh.vertices, faces)), mesh.vertices[faces].mean(axis=1)
    areas = np.linalg.norm(vectors, axis=1, keepdims=True)

    def by_piece(values: Floats) -> Floats:
        return np.column_stack([np.bincount(piece, column)[piece] for column in values.T])

    area = np.maximum(by_piece(areas), 1e-30)
    volume = by_piece(((centres - by_piece(centres * areas) / area) * vectors).sum(axis=1, keepdims=True))
    faces[volume[:, 0] < 0] = faces[volume[:, 0] < 0, ::-1]
    sheet = (np.linalg.norm(by_piece(vectors), axis=1) > _SHEET * area[:, 0]) | (side == other_side)
    backs = count - 1 + np.cumsum(sheet)[neighbours[sheet[neighbours].all(axis=1)]]
    return Mesh(mesh.vertices, np.vstack([faces, faces[sheet, ::-1]])), np.vstack([neighbours, backs])


def _creased(mesh: Mesh, neighbours: Ints) -> Mesh:
    """Faces share a vertex, and so a normal, only across edges that bend gently."""
    normals = unit(area_vectors(mesh))
    smooth = neighbours[normals[neighbours].prod(axis=1).sum(axis=1) > _SHARP]
    pair, here, there = np.nonzero(mesh.faces[smooth[:, 0], :, None] == mesh.faces[smooth[:, 1], None, :])
    corners = _groups(mesh.faces.size, 3 * smooth[pair] + np.column_stack([here, there]))
    vertices = np.empty((corners.max() + 1, 3))
    vertices[corners] = mesh.vertices[mesh.faces.ravel()]
    return Mesh(vertices, corners.reshape(-1, 3))
