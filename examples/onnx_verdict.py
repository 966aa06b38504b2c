"""From pictures to verdicts with an exported detector: python onnx_verdict.py DETECTOR.onnx PICTURE...

It needs only NumPy, OpenCV 5 and ONNX Runtime, and no network. It looks for upright faces, where `metafas score` also
tries turned views, has a second model confirm each face, and is wary of dark, burnt, blurred and grey pictures.
"""

import base64
import json
import os
import sys

import cv2
import numpy as np

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # by default, ONNX Runtime reports to Microsoft
import onnxruntime

session = onnxruntime.InferenceSession(sys.argv[1])
facts = {"inside": "0", "least_area": "0", "close_up": "[[0], [1]]"}  # for version 1 of the export
facts |= session.get_modelmeta().custom_metadata_map
finder = cv2.dnn.readNetFromTFLite(np.frombuffer(base64.b64decode(facts["face_detector"]), np.uint8))
INSIDE = facts["inside"] == "1"
SURE = 0.85  # tiles give many more chances of a false alarm
GRIDS = ((16, 2), (8, 6))
ANCHORS = np.array(
    [((x + 0.5) / n, (y + 0.5) / n) for n, k in GRIDS for y in range(n) for x in range(n) for _ in range(k)]
)


def cut(picture: np.ndarray, centre: np.ndarray, side: float, size: int, border: int, samples: int) -> np.ndarray:
    """A square, sampled finely and averaged down."""
    fine = size * min(int(np.ceil(side / size)), samples)
    x, y = centre - side / 2 + side / fine / 2 - 0.5
    warp = np.array([[side / fine, 0, x], [0, side / fine, y]])
    sampled = cv2.warpAffine(
        picture, warp, (fine, fine), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, borderMode=border
    )
    return cv2.resize(sampled, (size, size), interpolation=cv2.INTER_AREA)


def detect(picture: np.ndarray, middle: np.ndarray, side: float) -> list[tuple[np.ndarray, float, float]]:
    """The centre, side and confidence of each face in one square of the picture."""
    view = cut(picture, middle, side, 128, cv2.BORDER_CONSTANT, 2)
    finder.setInput(cv2.dnn.blobFromImage(view, 1 / 127.5, mean=[127.5] * 3))
    geometry, logits = map(np.squeeze, finder.forward(["regressors", "classificators"]))
    boxes = np.hstack([geometry[:, :2] / 128 + ANCHORS, geometry[:, 2:4] / 128])[logits > 0]
    weights, found = 1 / (1 + np.exp(-logits[logits > 0])), []
    while len(boxes):  # merge the best box with those that overlap it
        best, low, high = weights.argmax(), boxes[:, :2] - boxes[:, 2:] / 2, boxes[:, :2] + boxes[:, 2:] / 2
        shared, areas = (
            (np.minimum(high, high[best]) - np.maximum(low, low[best])).clip(0).prod(1),
            boxes[:, 2:].prod(1),
        )
        same = (shared > 0.3 * (areas + areas[best] - shared)) | (np.arange(len(boxes)) == best)
        box = np.average(boxes[same], axis=0, weights=weights[same])
        found.append(((box[:2] - 0.5) * side + middle, box[2:].max() * side, weights[best]))
        boxes, weights = boxes[~same], weights[~same]
    return found


def faces(picture: np.ndarray) -> list[tuple[np.ndarray, float]]:
    """The centre and side of each whole face that is large enough to count. Small ones are looked for in tiles."""
    size = np.array(picture.shape[1::-1])
    smallest = max(float(facts["smallest_face_pixels"]), float(facts["smallest_face"]) * size.max())
    found = [(centre, side) for centre, side, _ in detect(picture, size / 2, size.max())]
    for tile in (side for side in (20 * smallest, 7 * smallest) if side < size.max()):
        steps = [np.linspace(0, length, int(np.ceil(2 * length / tile)) + 1)[1:-1] for length in size]
        for middle in np.stack(np.meshgrid(*steps), axis=-1).reshape(-1, 2):
            for centre, side, confidence in detect(picture, middle, tile):
                new = all(np.hypot(*(centre - other)) > 0.7 * max(side, other_side) for other, other_side in found)
                if new and confidence > SURE:
                    found.append((centre, side))
    return [
        (centre, side)
        for centre, side in found
        if side >= smallest and (centre > side / 4).all() and (centre < size - side / 4).all()
    ]


def without_bars(picture: np.ndarray) -> np.ndarray:
    """Without the pair of even bars that an app may have added above and below, or left and right."""
    for axis in (0, 1):
        even = (np.abs(picture.astype(int) - picture[0, 0]) <= 3).all(axis=(1 - axis, 2))
        bar, length = min(even.argmin(), even[::-1].argmin()), len(even)
        if bar > 0.02 * length:
            return picture.take(range(bar, length - bar), axis)
    return picture


def crop(picture: np.ndarray, centre: np.ndarray, side: float) -> np.ndarray:
    middle, reach, size = (
        centre - (0, float(facts["forehead"]) * side),
        float(facts["margin"]) * side,
        int(facts["size"]),
    )
    if not INSIDE:
        return cut(picture, middle, reach, size, cv2.BORDER_REPLICATE, 4096 // size)
    whole = np.array(picture.shape[1::-1])
    width, height = extent = np.minimum(round(reach), whole)
    left, top = np.round(middle - extent / 2).astype(int).clip(0, whole - extent)
    method = cv2.INTER_AREA if extent.min() > size else cv2.INTER_CUBIC
    return cv2.resize(picture[top : top + height, left : left + width], (size, size), interpolation=method)


def verdict(path: str) -> tuple[str, float | str]:
    if (picture := cv2.imread(path, cv2.IMREAD_COLOR_RGB)) is None:
        return "unreadable", ""
    picture = without_bars(picture) if INSIDE else picture
    if not (found := faces(picture)):
        return "no_face", ""
    heights, widths = np.divide.outer(picture.shape[:2], [side for _, side in found])  # in faces
    if (heights * widths).min() < float(facts["least_area"]):
        return "retake", ""
    scores = session.run(None, {"crops": np.stack([crop(picture, *face) for face in found])})[0]
    factors = np.interp(widths, *json.loads(facts["close_up"]))  # a close-up has to look more clearly live
    score = float((factors * scores / (factors * scores + 1 - scores)).min())  # live only if every face is
    return "live" if score >= float(facts["threshold"]) else "attack", score


for name in sys.argv[2:]:
    print(name, *verdict(name), sep="\t")
