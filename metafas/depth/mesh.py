"""Render a face mesh as a depth label."""

import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from metafas.faces.model_files import MESH

CANVAS = 64  # the least side at which a label is drawn before it is averaged down


def mesh_triangles(models: Path) -> NDArray[np.intp]:
    """The mesh as T × 3 point numbers, with its open eyes and mouth filled."""
    listing = (models / MESH).read_text(encoding="utf-8").partition("FACEMESH_TESSELATION")[2]
    edges = [(int(start), int(end)) for start, end in re.findall(r"\((\d+), (\d+)\)", listing)]
    triangles = [[start for start, _ in edges[index : index + 3]] for index in range(0, len(edges), 3)]
    # An edge that no other triangle walks backwards lies on a rim. The longest rim is the face's outline.
    walked = set(edges)
    following = {start: end for start, end in edges if (end, start) not in walked}
    rims = []
    while following:
        rim = [min(following)]
        while (point := following.pop(rim[-1])) != rim[0]:
            rim.append(point)
        rims.append(rim)
    for hole in sorted(rims, key=len)[:-1]:
        triangles += [[hole[0], hole[index], hole[index + 1]] for index in range(1, len(hole) - 1)]
    return np.array(triangles, dtype=np.intp)


def render_depth(points: NDArray[np.floating], triangles: NDArray[np.intp], size: int) -> NDArray[np.float32]:
    """A `size` × `size` label: 1 at the mesh's nearest point, 0 at its farthest and off the face.

    `points` is N × (x, y, z), with x and y in [0, 1] across the crop and z growing away from the camera.
    """
    samples = -(-CANVAS // size)
    side = size * samples
    nearness = (points[:, 2].max() - points[:, 2]) / np.ptp(points[:, 2])
    corners = points[triangles, :2].astype(np.float64) * side - 0.5  # T × 3 × 2; pixel centres are whole numbers
    # Pair each triangle with every pixel of its bounding box.
    low = np.ceil(corners.min(axis=1)).clip(0, side).astype(np.intp)
    extent = (np.floor(corners.max(axis=1)).clip(-1, side - 1).astype(np.intp) - low + 1).clip(0)
    counts = extent.prod(axis=1)
    owner = np.repeat(np.arange(len(triangles)), counts)
    down, across = np.divmod(np.arange(counts.sum()) - (counts.cumsum() - counts)[owner], extent[owner, 0])
    pixel = low[owner] + np.column_stack([across, down])
    # A corner's barycentric weight is the share of the area that the pixel spans with the other two.
    offsets = corners[owner] - pixel[:, None]
    second, third = np.roll(offsets, -1, axis=1), np.roll(offsets, -2, axis=1)
    areas = second[..., 0] * third[..., 1] - second[..., 1] * third[..., 0]
    with np.errstate(divide="ignore", invalid="ignore"):
        weights = areas / areas.sum(axis=1, keepdims=True)
    inside = (weights > -1e-9).all(axis=1)
    canvas = np.zeros((side, side))
    values = (weights[inside] * nearness[triangles[owner[inside]]]).sum(axis=1)
    np.maximum.at(canvas, (pixel[inside, 1], pixel[inside, 0]), values)
    return np.asarray(canvas.reshape(size, samples, size, samples).mean(axis=(1, 3)).clip(0, 1), dtype=np.float32)
