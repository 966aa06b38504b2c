"""Whether a face and its surroundings show enough to be judged. The reasons are for the person at the camera."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from metafas.faces.borders import without_bars
from metafas.faces.find import Face
from metafas.faces.recording import Pixels
from metafas.faces.squares import QUARTER_TURN

TOO_CLOSE = "the face fills the picture; move further from the camera"
TOO_DARK = "the face is too dark; find more light"
TOO_BRIGHT = "the face is too bright; move out of the direct light"
BLURRED = "the face is blurred; hold still, and clean the lens"
GREY = "the picture has no colour; use a colour camera"


class Quality(NamedTuple):
    area: float  # of the picture, in faces; a tight selfie has about 4
    width: float  # of the picture, in faces; a tight selfie has about 1.7
    brightness: float  # the level, of 255, that the brightest tenth of the face reaches
    burnt: float  # the share of the face in which a colour is at its maximum
    sharpness: float  # the ratio of fine detail to coarse
    colour: float  # the mean difference between a pixel's strongest and weakest colour

    def fault(self, limits: Quality) -> str | None:
        faults = {
            TOO_DARK: self.brightness < limits.brightness,
            TOO_BRIGHT: self.burnt > limits.burnt,
            BLURRED: self.sharpness < limits.sharpness,
            TOO_CLOSE: self.area < limits.area or self.width < limits.width,
            GREY: self.colour < limits.colour,
        }
        return next((reason for reason, found in faults.items() if found), None)

    @property
    def discount(self) -> float:
        """A close-up can hide a screen's edges, and glare or a lack of colour can hide paper's.

        Such a picture has to look more clearly live, so its odds of being live are multiplied by up to `DISCOUNT`.
        """
        return min(
            float(np.interp(self.width, *CLOSE_UP)),
            float(np.interp(self.burnt, (POOR.burnt, 2 * POOR.burnt), (1, DISCOUNT))),
            DISCOUNT if self.colour < POOR.colour else 1,
        )


def discounted[Number: (float, NDArray[np.float64])](score: Number, discount: Number) -> Number:
    """The score whose odds are `discount` times this one's."""
    return discount * score / (discount * score + 1 - score)


# Beyond the first limits, nothing can be said. Beyond the second, a live face may look like an attack.
UNUSABLE = Quality(area=2, width=0, brightness=22, burnt=0.85, sharpness=0.25, colour=0)
POOR = Quality(area=0, width=2.6, brightness=36, burnt=0.2, sharpness=0.33, colour=1)
DISCOUNT = 1 / 3
CLOSE_UP = (2.0, POOR.width), (DISCOUNT, 1)  # widths, and the factor at each


def quality_of(face: Face, picture: Pixels) -> Quality:
    pixels = face.box.grown(0.8).cut(picture, 64).astype(np.float32)
    grey, strongest = pixels.mean(axis=2), pixels.max(axis=2)

    def detail(fine: float) -> float:
        return float(np.std(cv2.GaussianBlur(grey, (0, 0), fine) - cv2.GaussianBlur(grey, (0, 0), 2 * fine)))

    height, width = np.rot90(picture[without_bars(picture)], round(face.box.angle / QUARTER_TURN)).shape[:2]
    return Quality(
        area=height * width / face.box.side**2,
        width=width / face.box.side,
        brightness=float(np.percentile(strongest, 90)),
        burnt=float((strongest >= 250).mean()),
        sharpness=detail(0.6) / max(detail(2), 1e-6),
        colour=float(np.mean(strongest - pixels.min(axis=2))),
    )
