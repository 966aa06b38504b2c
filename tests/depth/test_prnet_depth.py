import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from PIL import Image

from metafas.depth.prnet import depth
from metafas.depth.prnet.depth import PRNetDepth, grid_triangles, input_square
from metafas.depth.prnet.folder import MASK, read_mask
from metafas.errors import InputError
from metafas.faces.crop import crop_face
from metafas.faces.squares import Square
from metafas.settings.data import CropSettings
from tests.prnet_folder import REFERENCE, disc, write_prnet_folder

CPU = torch.device("cpu")
ROWS, COLUMNS = np.indices((256, 256))
CROP = CropSettings(size=256, margin=1.4)


@pytest.fixture
def labeller(tmp_path, monkeypatch):
    """A PRNetDepth with a stand-in network, which puts each UV point on its own pixel at the given nearness."""

    def make(nearness, mask):
        def network(pixels):
            return np.dstack([COLUMNS, ROWS, nearness(pixels)]).astype(np.float32) / 281.6

        Image.fromarray(mask).save(tmp_path / MASK.name)
        monkeypatch.setattr(depth, "read_weights", lambda folder: {})
        monkeypatch.setattr(depth, "PRNet", lambda tensors, device: network)
        return PRNetDepth(tmp_path, CPU)

    return make


def mesh(left, top, right, bottom):
    """Points whose cheeks, brows and chin span this box, with a forehead above it."""
    points = np.tile([(left + right) / 2, (top + bottom) / 2, 0], (468, 1))
    points[[234, 454], 0] = left, right
    points[[10, 105, 152], 1] = top - 0.1, top, bottom
    return points


def test_the_input_is_framed_by_brows_cheeks_and_chin():
    assert input_square(mesh(0.2, 0.3, 0.6, 0.9)) == pytest.approx((0.4, 0.6, 1.6 * 0.5, 0))


def test_on_real_faces_the_frame_leaves_out_the_forehead_and_nothing_else(find, portraits):
    for picture in portraits:
        points = crop_face(picture, find(picture), CROP).points
        brows = points[[105, 66, 296, 334], 1].min()
        (left, _), (right, chin) = points[:, :2].min(axis=0), points[:, :2].max(axis=0)
        expected = ((left + right) / 2, (brows + chin) / 2, 0.8 * (right - left + chin - brows), 0)
        assert input_square(points) == pytest.approx(expected, abs=0.01)
        assert points[10, 1] < brows - 0.05


def test_a_hemisphere_is_rendered_where_the_face_is(labeller):
    dome = np.sqrt((100**2 - (ROWS - 127.5) ** 2 - (COLUMNS - 127.5) ** 2).clip(0))
    label = labeller(lambda pixels: 20 + dome, disc(100))(
        np.zeros((300, 400, 3), np.uint8), Square(200, 150, 250), mesh(0.2, 0.3, 0.6, 0.9), 64
    )
    down, across = (np.indices((64, 64)) + 0.5) / 64
    radius = np.hypot(across - 0.4, down - 0.6) / (0.8 * 100 / 256)
    rim, inside = dome[disc(100)].min() / 100, radius < 0.95
    assert label[inside] == pytest.approx((np.sqrt(1 - radius[inside] ** 2) - rim) / (1 - rim), abs=1e-3)
    assert not label[radius > 1].any()


@pytest.mark.parametrize("turns", range(4))
def test_the_label_lines_up_with_a_turned_crop(labeller, turns):
    """The network sees a tilted plane in the red channel and reports it, so the label must be the crop's red."""
    down, across = np.indices((400, 500))
    picture = np.zeros((400, 500, 3), np.uint8)
    picture[..., 0] = (0.35 * across + 0.15 * down).round()
    region, points = Square(260, 190, 200, turns * math.pi / 2), mesh(0.05, 0.1, 0.85, 1.0)
    seen = []

    def red(pixels):
        seen.append(255 * pixels[..., 0])
        return seen[0]

    label = labeller(red, np.ones((256, 256), bool))(picture, region, points, 32)
    assert (label.shape, label.dtype) == ((32, 32), np.float32)
    assert seen[0].min() + label * np.ptp(seen[0]) == pytest.approx(region.cut(picture, 32)[..., 0], abs=1)


def test_the_network_sees_black_beyond_the_picture(labeller):
    white = np.full((100, 100, 3), 255, np.uint8)
    label = labeller(lambda pixels: pixels[..., 0], np.ones((256, 256), bool))
    left_half_outside = label(white, Square(0, 50, 50), mesh(0.1, 0.1, 0.9, 0.9), 8)
    assert left_half_outside == pytest.approx(np.tile(np.repeat([0, 1], 4), (8, 1)), abs=0.05)


@pytest.mark.parametrize("z", [7, np.nan])
def test_weights_that_give_no_surface_are_refused(labeller, z):
    label = labeller(lambda pixels: np.full((256, 256), z), disc(20))
    with pytest.raises(InputError, match="do not reconstruct a face"):
        label(np.zeros((9, 9, 3), np.uint8), Square(4, 4, 8), mesh(0.2, 0.3, 0.6, 0.9), 8)


def test_triangles_join_only_neighbours_inside_the_mask():
    mask = np.array([[1, 1, 1], [1, 1, 0]], bool)  # numbered 0 1 2, 3 4
    assert sorted(map(sorted, grid_triangles(mask).tolist())) == [[0, 1, 3], [1, 2, 4], [1, 3, 4]]


@pytest.mark.skipif(not REFERENCE.is_dir(), reason="needs PRNet's own mask")
def test_the_authors_mask_gives_a_mesh_of_all_its_points():
    assert np.unique(grid_triangles(read_mask(REFERENCE))).tolist() == list(range(43_867))


def test_threads_share_one_network_and_get_each_pictures_own_label(tmp_path, find, portraits):
    label = PRNetDepth(write_prnet_folder(tmp_path), CPU)
    crops = [crop_face(picture, find(picture), CROP) for picture in portraits[:2]]

    def work(number):
        return label(portraits[number], crops[number].region, crops[number].points, 32)

    first, second = work(0), work(1)
    with ThreadPoolExecutor(4) as executor:
        np.testing.assert_allclose(list(executor.map(work, [0, 1, 0, 1])), [first, second] * 2, atol=1e-4)
    assert first.min() == 0 and 0.3 < first.max() <= 1
    assert np.abs(first - second).max() > 0.05
