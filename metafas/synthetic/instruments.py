"""Show a photo on a screen or on paper, and hold that up in a room."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from metafas.synthetic.scenes import FACE, SIDE, Scene, blur, colour, over, saturate, smooth_noise, tint


class Kind(NamedTuple):
    share: float  # of the simulated attacks
    medium: str
    sideways: tuple[float, float]  # how far the photo reaches from the face's centre, in faces
    upright: tuple[float, float]


KINDS = {
    "phone": Kind(0.4, "screen", (0.65, 1.4), (0.9, 2.4)),
    "phone-sideways": Kind(0.2, "screen", (1.1, 2.4), (0.7, 1.3)),
    "monitor": Kind(0.2, "screen", (1.3, 3.0), (1.0, 2.5)),
    "photo": Kind(0.1, "print", (0.7, 1.3), (0.85, 1.7)),
    "sheet": Kind(0.05, "print", (0.8, 1.9), (1.0, 2.2)),
    "cut-out": Kind(0.05, "print", (0.5, 0.65), (0.65, 0.85)),
}
FAITHFUL_SHARE = 0.3  # of narrow instruments, which are so good that little but their edges gives them away
_DOWN, _ACROSS = np.indices((SIDE, SIDE, 1), np.float32)[:2]


def presented(photo: Scene, kind: str, behind: Scene, generator: Generator, make: Generator | None = None) -> Scene:
    """The instrument, before `behind`, with its face still in the middle.

    `make` draws how the screen or printer renders a photo, so that one seed stands for one model of it.
    """
    _, medium, sideways, upright = KINDS[kind]
    left, right, top, bottom = FACE * np.concatenate([generator.uniform(*limits, 2) for limits in (sideways, upright)])
    box = np.array([-left, -top, right, bottom]) + SIDE / 2
    shown = (_on_screen if medium == "screen" else _on_paper)(photo, make or generator)
    if generator.random() < FAITHFUL_SHARE and max(left, right) < 1.1 * FACE:
        shown = photo + generator.uniform(0.1, 0.6) * (shown - photo)
    if kind == "cut-out":
        axes = (int(left), int(top))
        cover = cv2.ellipse(np.zeros((SIDE, SIDE), np.float32), (SIDE // 2, SIDE // 2 - 6), axes, 0, 0, 360, (1,), -1)
        return over(shown, behind, blur(np.asarray(cover, np.float32), 0.6))
    if medium == "screen":
        _add_interface(shown, box, generator)
        edge, rim, corner = generator.uniform(2, 14), 0.12 * colour(generator, 0.1), generator.uniform(2, 22)
        rim = colour(generator) if generator.random() < 0.1 else rim
    else:
        edge, rim, corner = generator.choice([0, 4, 10, 30]), generator.uniform(0.65, 1) + np.zeros(3, np.float32), 1
    instrument = over(shown, np.broadcast_to(rim, shown.shape), _rounded(box, corner / 2)) + _glare(medium, generator)
    cover = _rounded(box + edge * np.array([-1, -1, 1, 1]), corner)
    skin = generator.uniform(0.2, 0.9) * np.array([1, 0.7, 0.56], np.float32) * (1 + 0.15 * smooth_noise(14, generator))
    behind = over(skin, behind, _fingers(box, edge + 8, generator))
    scene = over(instrument, behind * (generator.uniform(0.25, 1) if medium == "screen" else 1), cover)
    return over(skin, scene, _fingers(box, edge + 8, generator)) if generator.random() < 0.4 else scene


def _on_screen(photo: Scene, generator: Generator) -> Scene:
    shown = saturate(blur(photo, generator.uniform(0.3, 1.0)), generator.uniform(0.85, 1.6)).clip(0, 1)
    black, white = generator.uniform(0, 0.2), generator.uniform(0.85, 1.5)
    shown = black + (white - black) * shown ** generator.uniform(0.7, 1.5)
    shown = tint(shown.astype(np.float32), tuple(generator.normal((0.98, 0.97, 1.08), 0.06)))
    if generator.random() < 0.5:  # moiré, bent and in colours
        angle, period = generator.uniform(0, np.pi), np.exp(generator.uniform(0.9, 2.8))
        phase = (_ACROSS * np.cos(angle) + _DOWN * np.sin(angle)) / period + 1.5 * smooth_noise(3, generator)
        shown = shown * (1 + generator.uniform(0.01, 0.07) * np.sin(2 * np.pi * phase + generator.uniform(0, 2, 3)))
    bloom = generator.uniform(0, 0.25) * blur(shown.astype(np.float32), 3)
    return np.asarray(0.9 * shown + bloom, np.float32)


def _on_paper(photo: Scene, generator: Generator) -> Scene:
    saturation = 0 if generator.random() < 0.12 else generator.uniform(0.5, 1.2)
    shown = saturate(blur(photo, generator.uniform(0.4, 1.5)), saturation).clip(0, 1) ** generator.uniform(0.8, 1.3)
    black, white = generator.uniform(0.04, 0.25), generator.uniform(0.65, 0.95)
    shown = tint(np.asarray(black + (white - black) * shown, np.float32), tuple(generator.normal(1, 0.04, 3)))
    grain = generator.uniform(0, 0.025) * smooth_noise(160, generator)
    bands = generator.uniform(0, 0.02) * np.sin(_DOWN / generator.uniform(0.5, 4))
    return np.asarray(shown * (1 + 0.07 * smooth_noise(4, generator) + bands) + grain, np.float32)


def _add_interface(shown: Scene, box: NDArray[np.float64], generator: Generator) -> None:
    """A gallery's bars above and below the photo, with small marks on them."""
    left, top, right, bottom = box.astype(int).clip(0, SIDE)
    shade = generator.choice([0.05, 0.08, 0.95])
    for start, stop in ((top, top + generator.integers(45)), (bottom - generator.integers(45), bottom)):
        if generator.random() < 0.5 and not (start < (SIDE + FACE) / 2 + 5 and stop > (SIDE - FACE) / 2 - 15):
            shown[start:stop] = shade
            for x in generator.integers(left, right, generator.integers(8)):
                shown[(start + stop) // 2 - 2 : (start + stop) // 2 + 2, x : x + generator.integers(3, 12)] = 1 - shade


def _glare(medium: str, generator: Generator) -> Scene:
    """A reflection with a soft or a sharp edge."""
    strength = generator.uniform(0, 0.3 if medium == "screen" else 0.15) * (generator.random() < 0.6)
    patch = (generator.choice([1, 8]) * (smooth_noise(int(generator.integers(3, 6)), generator) - 0.3)).clip(0, 1)
    return np.asarray(strength * patch, np.float32)


def _rounded(box: NDArray[np.float64], radius: float) -> NDArray[np.float32]:
    beyond = [
        np.maximum(np.maximum(box[n] + radius - along, along - box[n + 2] + radius), 0)
        for n, along in enumerate((_ACROSS, _DOWN))
    ]
    return np.asarray((radius + 0.5 - np.hypot(*beyond)).clip(0, 1), np.float32)


def _fingers(box: NDArray[np.float64], reach: float, generator: Generator) -> NDArray[np.float32]:
    cover = np.zeros((SIDE, SIDE), np.float32)
    for x in (box[0] - reach, box[2] + reach):
        start, width = generator.uniform(SIDE / 2 - 30, box[3]), int(generator.integers(8, 17))
        for number in range(generator.choice([0, 0, 1, 3, 4])):
            centre = (int(x + generator.normal(0, 3)), int(start + 2.1 * width * number))
            cv2.ellipse(cover, centre, (int(1.8 * width), width), generator.normal(0, 25), 0, 360, (1,), -1)
    return blur(cover, 1.2)
