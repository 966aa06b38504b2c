"""Show a photo on a screen or on paper, and hold that up before a real person in a real room."""

from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from metafas.faces.squares import Square
from metafas.synthetic.scenes import Image, Scene, blur, over, saturate, smooth_noise, tint

SCREEN, PAPER = "screen", "paper"


class Kind(NamedTuple):
    share: float  # of the simulated attacks
    medium: str
    sideways: tuple[float, float]  # how far the photo reaches from the face's centre, in faces
    upright: tuple[float, float]
    rims: tuple[float, ...]  # widths of its bezel or margin, in faces


KINDS = {
    "phone": Kind(0.36, SCREEN, (0.65, 1.4), (0.95, 2.3), (0.04, 0.07, 0.1, 0.16)),
    "phone-sideways": Kind(0.12, SCREEN, (1.1, 2.4), (0.75, 1.3), (0.04, 0.07, 0.12)),
    "monitor": Kind(0.17, SCREEN, (1.3, 3.0), (1.0, 2.5), (0.06, 0.15, 0.3)),
    "photo": Kind(0.2, PAPER, (0.7, 1.4), (0.9, 1.8), (0, 0, 0.05, 0.12)),
    "sheet": Kind(0.1, PAPER, (0.8, 1.9), (1.0, 2.2), (0, 0.15, 0.4)),
    "cut-out": Kind(0.05, PAPER, (0.55, 0.7), (0.75, 0.9), (0,)),
}
FAITHFUL_SHARE = 0.3  # of narrow instruments, which are so good that little but their edges gives them away


def drawn_kind(generator: Generator) -> str:
    return str(generator.choice(list(KINDS), p=[kind.share for kind in KINDS.values()]))


def presented(photo: Scene, kind: str, holder: Scene, generator: Generator, make: Generator | None = None) -> Scene:
    """The holder's scene, with the instrument before their face. Its own face is the one on the photo.

    `make` draws how the screen or printer renders a photo, so that one seed stands for one model of it.
    """
    _, medium, sideways, upright, rims = KINDS[kind]
    (left, right), (top, bottom) = generator.uniform(*sideways, 2), generator.uniform(*upright, 2)
    side = holder.face.side * (generator.uniform(0.95, 1.15) if kind == "cut-out" else generator.uniform(0.6, 1.3))
    photo = photo.around_face(left, top, right, bottom).scaled(side / photo.face.side)
    shown = (_on_screen if medium == SCREEN else _on_paper)(photo.image, make or generator)
    if generator.random() < FAITHFUL_SHARE and max(left, right) < 0.85:
        shown = photo.image + generator.uniform(0.2, 0.7) * (shown - photo.image)
    instrument, cover = _framed(Scene(shown, photo.face), kind, generator.choice(rims) * side, generator)

    behind = blur(holder.image, generator.uniform(0.3, 2))
    if medium == SCREEN:  # the camera exposes for the screen
        behind *= generator.uniform(0.3, 1)
    reach = 0.03 if kind == "cut-out" else 0.2
    place = np.array([holder.face.x, holder.face.y]) + generator.normal(0, reach * side, 2)
    place = place.clip(0.6 * side, np.array(behind.shape[1::-1]) - 0.6 * side)
    warp = _tilt(instrument.face, place, generator)
    size = behind.shape[1::-1]
    front = np.asarray(cv2.warpPerspective(instrument.image, warp, size, borderMode=cv2.BORDER_REPLICATE), np.float32)
    cover = np.asarray(cv2.warpPerspective(cover, warp, size), np.float32)
    if kind == "cut-out":
        return Scene(over(front, behind, cover), Square(place[0], place[1], side))

    height, width = instrument.image.shape[:2]
    corners = np.array([[[0, 0], [width, 0], [width, height], [0, height]]], np.float32)
    palm, fingers = _hand(np.asarray(cv2.perspectiveTransform(corners, warp))[0], side, behind, generator)
    skin = _skin(holder, generator) * (generator.uniform(0.4, 1) if medium == SCREEN else 1)
    image = over(front, over(skin * palm[1], behind, palm[0]), cover)
    return Scene(over(skin * fingers[1], image, fingers[0]), Square(place[0], place[1], side))


def _on_screen(photo: Image, generator: Generator) -> Image:
    shown = saturate(blur(photo, generator.uniform(0.2, 1.2)), generator.uniform(0.85, 1.6)).clip(0, 1)
    black, white = generator.uniform(0, 0.25), generator.uniform(0.85, 1.6)
    shown = black + (white - black) * shown ** generator.uniform(0.7, 1.5)
    shown = tint(shown.astype(np.float32), generator.normal((0.98, 0.97, 1.08), 0.06))
    if generator.random() < 0.5:  # moiré, bent and in colours
        down, across = np.indices((*shown.shape[:2], 1), np.float32)[:2]
        angle, period = generator.uniform(0, np.pi), np.exp(generator.uniform(1.1, 3))
        phase = (across * np.cos(angle) + down * np.sin(angle)) / period + 1.5 * smooth_noise(shown, 3, generator)
        waves = np.sin((2 * np.pi * phase + generator.uniform(0, 2, 3)).astype(np.float32))
        shown = shown * (1 + generator.uniform(0.01, 0.08) * waves)
    if generator.random() < 0.3:  # the screen flickers, and the camera reads its rows in turn
        rows = np.arange(len(shown))[:, None, None] / generator.uniform(1.5, 9)
        flicker: NDArray[Any] = 1 + generator.uniform(0.01, 0.05) * np.sin(rows)
        shown = shown * flicker
    bloom = generator.uniform(0, 0.25) * blur(shown.astype(np.float32), 4)
    return np.asarray(0.9 * shown + bloom, np.float32)


def _on_paper(photo: Image, generator: Generator) -> Image:
    saturation = 0 if generator.random() < 0.1 else generator.uniform(0.5, 1.2)
    shown = saturate(blur(photo, generator.uniform(0.3, 1.4)), saturation).clip(0, 1) ** generator.uniform(0.8, 1.3)
    black, white = generator.uniform(0.04, 0.25), generator.uniform(0.65, 0.95)
    shown = tint(np.asarray(black + (white - black) * shown, np.float32), generator.normal(1, 0.04, 3))
    grain = generator.uniform(0, 0.02) * smooth_noise(shown, 160, generator)
    bands = generator.uniform(0, 0.02) * np.sin(np.arange(len(shown)) / generator.uniform(0.6, 5))[:, None, None]
    return np.asarray(shown * (1 + 0.07 * smooth_noise(shown, 4, generator) + bands) + grain, np.float32)


def _framed(shown: Scene, kind: str, rim: float, generator: Generator) -> tuple[Scene, Image]:
    """The whole instrument, and how much of each pixel it covers."""
    image, (x, y, side, _) = shown
    on_screen = KINDS[kind].medium == SCREEN
    if on_screen and generator.random() < 0.6:
        above, below = (generator.uniform(0.1, 0.6, 2) * side * generator.integers(2, size=2)).astype(int)
        shade = generator.choice([0.04, 0.08, 0.95])
        image = np.concatenate([_bar(image, above, shade, generator), image, _bar(image, below, shade, generator)])
        y += above
    colour = np.full(3, generator.uniform(0.01, 0.1) if on_screen else generator.uniform(0.65, 1))
    if on_screen and generator.random() < 0.15:  # a case, or a pale bezel
        colour = (generator.uniform(0.1, 0.9) + generator.normal(0, 0.12, 3)).clip(0, 1)
    radius, rim = (generator.uniform(0.02, 0.25) if on_screen else 0.01) * side, round(rim)
    inside = np.pad(_rounded(image, radius / 2), rim)
    image = over(np.pad(image, ((rim, rim), (rim, rim), (0, 0))), colour.astype(np.float32), inside)
    if generator.random() < 0.6:  # a reflection, with a soft or a sharp edge
        patch = generator.choice([1, 8]) * (smooth_noise(image, int(generator.integers(3, 6)), generator) - 0.3)
        image += generator.uniform(0, 0.3 if on_screen else 0.15) * patch.clip(0, 1)
    cover = _rounded(image, min(image.shape[:2]) / 2 if kind == "cut-out" else radius)
    return Scene(image, Square(x + rim, y + rim, side)), cover


def _bar(image: Image, height: int, shade: float, generator: Generator) -> Image:
    """A gallery's or a video player's, with a few marks on it."""
    bar = np.full((height, image.shape[1], 3), shade, np.float32)
    for x in generator.integers(image.shape[1], size=generator.integers(7)):
        bar[2 * height // 5 : 3 * height // 5, x : x + generator.integers(3, 16)] = 1 - shade
    return bar


def _rounded(like: Image, radius: float) -> Image:
    down, across = (np.abs(np.arange(length) + 0.5 - length / 2) - (length / 2 - radius) for length in like.shape[:2])
    return np.asarray((radius + 0.5 - np.hypot(down.clip(0)[:, None], across.clip(0))).clip(0, 1), np.float32)


def _tilt(face: Square, place: np.ndarray, generator: Generator) -> np.ndarray:
    """The perspective that brings this face to that place, a little turned and leaning."""
    angle, lean = generator.normal(0, 0.09), generator.normal(0, 0.04 / face.side, 2)
    cos, sin = np.cos(angle), np.sin(angle)
    to_origin, to_place = np.eye(3), np.eye(3)
    to_origin[:2, 2], to_place[:2, 2] = (-face.x, -face.y), place
    return np.asarray(to_place @ np.array([[cos, -sin, 0], [sin, cos, 0], [*lean, 1]]) @ to_origin)


def _skin(holder: Scene, generator: Generator) -> Image:
    """The holder's own, as their room lights it."""
    cheeks = holder.around_face(0.25, 0.05, 0.25, 0.15).image.reshape(-1, 3)
    return np.asarray(np.median(cheeks, axis=0) * (1 + 0.12 * smooth_noise(holder.image, 24, generator)), np.float32)


def _hand(
    corners: np.ndarray, side: float, like: Image, generator: Generator
) -> tuple[tuple[Image, Image], tuple[Image, Image]]:
    """What lies behind the instrument and what lies before it, each as its cover and its shading."""
    palm, fingers = (np.zeros(like.shape[:2], np.uint8) for _ in range(2))
    thickness = max(4, round(side * generator.uniform(0.18, 0.4)))
    edges = [(corners[0], corners[3], -1), (corners[1], corners[2], 1)]
    for (top, bottom, outward), count in zip(
        edges, generator.permutation([1, int(generator.integers(2, 5))]), strict=True
    ):
        if generator.random() < 0.25:
            continue
        along = (bottom - top) / np.linalg.norm(bottom - top)
        grip = top + (bottom - top) * generator.uniform(0.45, 0.8)
        wrist = (corners[2] + corners[3]) / 2 + side * np.array([0.3 * outward, 1.5])
        cv2.line(palm, _point(grip + 2 * thickness * along), _point(wrist), (255,), round(2.2 * thickness))
        for number in range(count):
            tip = grip + 1.1 * thickness * number * along - (outward * thickness * generator.uniform(-0.3, 0.6), 0)
            knuckle = tip + thickness * np.array([outward * generator.uniform(0.6, 1.4), generator.uniform(0.3, 1.5)])
            cv2.line(fingers, _point(tip), _point(knuckle), (0,), thickness + 2)
            cv2.line(fingers, _point(tip), _point(knuckle), (255,), thickness)
    return _shaded(palm, thickness), _shaded(fingers, thickness / 2)


def _shaded(mask: np.ndarray, radius: float) -> tuple[Image, Image]:
    """Darker towards its outline, as a round thing is."""
    depth = (cv2.distanceTransform(mask, cv2.DIST_L2, 3) / radius).clip(0, 1)
    return blur(np.divide(mask, 255, dtype=np.float32), 1.2), np.asarray(0.55 + 0.5 * np.sqrt(depth), np.float32)[
        ..., None
    ]


def _point(point: np.ndarray) -> tuple[int, int]:
    return round(point[0]), round(point[1])
