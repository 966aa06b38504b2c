"""Tell a video of one frozen picture from a real one."""

import cv2
import numpy as np

from metafas.faces.recording import Pixels
from metafas.faces.squares import Square

# In a second or more, a face that moves less than this share of its width is frozen. Compression alone moved one
# by up to 0.0032.
LEAST_MOTION = 0.004


class Motion:
    """Whether anything moves where a video's first face is. Optical flow tells motion from a codec's flicker."""

    SIZE = 48

    def __init__(self) -> None:
        self._first: tuple[Square, cv2.typing.MatLike] | None = None
        self._largest: float | None = None

    def frozen(self, seconds: float = 1) -> bool:
        return self._largest is not None and self._largest < LEAST_MOTION * min(1, seconds)

    def watch(self, frame: Pixels, face: Square) -> None:
        if self._first is None:
            self._first = face, self._grey(frame, face)
        elif self._largest is None or self.frozen():
            box, first = self._first
            flow = np.zeros((self.SIZE, self.SIZE, 2), np.float32)
            cv2.calcOpticalFlowFarneback(first, self._grey(frame, box), flow, 0.5, 1, 31, 2, 5, 1.1, 0)
            self._largest = max(self._largest or 0, float(np.median(np.linalg.norm(flow, axis=2))) / self.SIZE)

    def _grey(self, frame: Pixels, box: Square) -> cv2.typing.MatLike:
        return cv2.cvtColor(box.cut(frame, self.SIZE), cv2.COLOR_RGB2GRAY)
