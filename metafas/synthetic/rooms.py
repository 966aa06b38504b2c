"""Put a person in a room."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from metafas.faces.recording import Pixels
from metafas.synthetic.scenes import FACE, SIDE, Scene, blur, colour, over, smooth_noise

PLAIN = 6  # the most that a backdrop's grey levels may vary for it to be replaced


def room(views: Sequence[Pixels], generator: Generator) -> Scene:
    """A part of one of these pictures without faces, or a wall with things before it.

    Frames, doors and dark rectangles stand behind live people too, so that an edge alone does not mean an attack.
    """
    if views and generator.random() < 0.45:
        view = views[int(generator.integers(len(views)))][:, :: generator.choice([1, -1])]
        scene = (
            cv2.resize(view, (SIDE, SIDE)).astype(np.float32) / 255 * generator.uniform(0.75, 1.2, 3).astype(np.float32)
        )
    else:
        scene = np.full((SIDE, SIDE, 3), 0.4 + 0.6 * colour(generator, 0.08), np.float32)
    for _ in range(generator.choice([0, 1, 3, 6, 12, 30])):
        box = generator.uniform(0, SIDE, 2), np.exp(generator.uniform(1, 5.4, 2)), generator.normal(0, 5)
        corners = cv2.boxPoints((tuple(box[0]), tuple(box[1]), box[2])).astype(np.int32)
        cv2.fillConvexPoly(scene, corners, colour(generator, generator.choice([0.04, 0.2])).tolist())
    scene *= 1 + 0.1 * smooth_noise(3, generator)
    return blur(np.asarray(scene, np.float32), generator.uniform(0.5, 2)).clip(0, 1)


def painted_walls(generator: Generator) -> Scene:
    """Gains that recolour all but the head in patches or a pattern, so that a lively room does not mean an attack."""
    down, across = np.indices((SIDE, SIDE), np.float32) - SIDE / 2
    outside = (5 * (np.hypot(across / 0.62, (down + 6) / 0.85) / FACE - 1)).clip(0, 1)[..., None]
    patches = np.tanh(generator.choice([1, 6]) * smooth_noise(int(generator.integers(2, 7)), generator, 3))
    pattern = (3 * smooth_noise(int(generator.integers(20, 70)), generator) - 1).clip(0, 1) * colour(generator, 0.3)
    dye = generator.choice([0, 0, 0.15, 0.3]) * patches - generator.choice([0, 0, 0, 0.6]) * pattern
    return np.asarray(np.exp(outside * dye), np.float32)


def in_another_room(scene: Scene, behind: Scene, generator: Generator) -> Scene:
    """Replace a studio's plain backdrop, and dye white clothes. Any other scene comes back as it is."""
    pixels = (255 * blur(scene, 0.7)).astype(np.uint8)
    corners = np.concatenate([pixels[:60, :40], pixels[:60, -40:]]).reshape(-1, 3)
    if corners.std(axis=0).max() > PLAIN or np.ptp(corners.mean(axis=0)) > 2 * PLAIN:
        return scene
    filled = np.zeros((SIDE + 2, SIDE + 2), np.uint8)
    for x in (0, SIDE - 1):
        cv2.floodFill(pixels, filled, (x, 0), (0, 0, 0), (2, 2, 2), (2, 2, 2), 4 | cv2.FLOODFILL_MASK_ONLY | 1 << 8)
    # White clothes can join the backdrop, so the shoulders are taken to be where they usually are.
    shoulders = cv2.ellipse(np.zeros((SIDE, SIDE), np.uint8), (SIDE // 2, SIDE - 10), (105, 75), 0, 0, 360, (1,), -1)
    backdrop = cv2.dilate(filled[1:-1, 1:-1], np.ones((3, 3))) * (1 - shoulders)
    pale = (np.ptp(scene, axis=2) < 0.09) & (scene.min(axis=2) > 0.45) & (np.arange(SIDE)[:, None] > (SIDE + FACE) / 2)
    dye = colour(generator, 0.2) * (1 + 0.2 * smooth_noise(int(generator.integers(4, 40)), generator))
    scene = over(scene * dye, scene, blur(pale.astype(np.float32), 1))
    return over(behind, scene, blur(backdrop.astype(np.float32), 0.9))


def lighting(generator: Generator) -> Scene:
    """Gains that light a scene unevenly."""
    return np.asarray(1 + 0.15 * smooth_noise(4, generator), np.float32)
