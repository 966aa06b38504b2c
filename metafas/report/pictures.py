"""The report's pictures of faces: crops beside their depth labels, and depth as a meta-learner adapts (Figure 8)."""

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

from metafas.episodes.fold import FoldData, Picture
from metafas.records.labels import ATTACK, LIVE
from metafas.records.results import DEPTH_BY_STEP
from metafas.report.drawing import styled, svg
from metafas.report.results import Result

TILE = 96


def contact_sheet(data: FoldData, columns: int = 10) -> Image.Image:
    """Four rows: live crops, their labels, the labels over the crops, and attacks, whose labels are all zero."""

    def spread(label: str) -> list[Picture]:
        pictures = [p for p in data.pictures if p.file.learned_from and p.file.label == label]
        return [pictures[index] for index in np.linspace(0, len(pictures) - 1, columns, dtype=int)]

    def tile(pixels: np.ndarray) -> Image.Image:
        # Enlarged without smoothing, so that the sheet shows just what the network gets.
        resample = Image.Resampling.NEAREST if len(pixels) < TILE else Image.Resampling.BOX
        return Image.fromarray(pixels).resize((TILE, TILE), resample).convert("RGB")

    lives = [tile(pixels) for pixels in data.pixels(spread(LIVE))]
    labels = [tile((255 * depth).astype(np.uint8)) for depth in data.depth(spread(LIVE))]
    overlays = [Image.blend(crop, label, 0.6) for crop, label in zip(lives, labels, strict=True)]
    sheet = Image.new("RGB", (columns * TILE, 4 * TILE))
    for row, tiles in enumerate([lives, labels, overlays, [tile(pixels) for pixels in data.pixels(spread(ATTACK))]]):
        for column, each in enumerate(tiles):
            sheet.paste(each, (column * TILE, row * TILE))
    return sheet


@styled
def depth_chart(result: Result, title: str, data: FoldData, *, faces: bool) -> bytes:
    maps, steps = np.load(result.folder.parent / DEPTH_BY_STEP), result.first["acer_by_step"]
    pictures = {picture.crop: picture for picture in data.pictures}
    figure = Figure((9.5, 1.15 * maps.shape[1] + 0.5))
    grid = figure.subplots(maps.shape[1], len(steps) + faces, subplot_kw={"xticks": [], "yticks": []})
    for number, (row, crop) in enumerate(zip(grid, result.first["shown_crops"], strict=True)):
        row[0].set_ylabel(pictures[crop].file.attack_type or "live", parse_math=False)
        if faces:
            row[0].imshow(data.pixels([pictures[crop]])[0])
        for axes, depth in zip(row[faces:], maps[:, number], strict=True):
            axes.imshow(depth, cmap="gray", vmin=0, vmax=1)
            axes.set_xlabel(f"{depth.mean():.2f}", size=7, labelpad=1)
    for axes, step in zip(grid[0, int(faces) :], steps, strict=True):
        axes.set_title(f"step {step}")
    figure.supxlabel(f"{result.title}, {title}. Black is 0 and white 1; below each map is its score.", size=9)
    return svg(figure, data.synthetic, legend=False)
