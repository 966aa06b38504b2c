import numpy as np
import pytest
import skimage.data

from metafas.faces.crop import crop_face
from metafas.faces.squares import Square
from metafas.settings.data import CropSettings
from metafas.synthetic.demo import PORTRAITS

SETTINGS = CropSettings(size=32, margin=1.4)


def distance(face, x, y):
    return np.hypot(face.box.x - x, face.box.y - y)


@pytest.mark.parametrize("person", [0, 1])
def test_the_face_is_found_and_its_mesh_fills_the_crop(find, portraits, person):
    face, known = find(portraits[person]), PORTRAITS[person]
    assert distance(face, known.x, known.y) < 0.15 * known.side
    points = crop_face(portraits[person], face, SETTINGS).points[:, :2]
    assert 0 < points.min() < 0.25 and 0.75 < points.max() < 1


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_turned_picture_gives_an_upright_crop(find, portraits, turns):
    upright, turned = portraits[1], np.ascontiguousarray(np.rot90(portraits[1], turns))
    crops = [crop_face(picture, find(picture), SETTINGS) for picture in (upright, turned)]
    assert np.abs(crops[0].points - crops[1].points).max() < 0.005
    assert np.abs(crops[0].pixels.astype(int) - crops[1].pixels).mean() < 1


def test_a_small_face_in_a_large_frame(find, portraits):
    frame = np.full((1500, 2000, 3), 120, np.uint8)
    frame[900:1412, 1300:1812] = portraits[0]
    assert distance(find(frame), 1300 + 224, 900 + 124) < 20


def test_a_tight_crop(find, portraits):
    assert distance(find(portraits[0][75:175, 175:275].copy()), 50, 50) < 15


def test_the_largest_face_is_taken(find, portraits):
    both = np.hstack([portraits[0][:400, 70:380], portraits[1][:400, 100:440]])
    assert distance(find(both), 310 + 165, 225) < 30


@pytest.mark.parametrize("name", ["coffee", "rocket", "colorwheel"])
def test_things_are_not_faces(find, name):
    assert find(getattr(skimage.data, name)()) is None


def test_cutting_keeps_pixels_in_place_and_averages_fine_patterns(portraits):
    assert (Square(120, 70, 40).cut(portraits[0], 40) == portraits[0][50:90, 100:140]).all()
    stripes = np.zeros((400, 400, 3), np.uint8)
    stripes[:, ::2] = 200
    assert np.abs(Square(200, 200, 333).cut(stripes, 16).astype(int) - 100).max() < 12


@pytest.mark.parametrize("person", [0, 1])
def test_one_face_counts_once(find, portraits, person):
    known = PORTRAITS[person]
    assert len(find.choose(Square(known.x, known.y, 3 * known.side).cut(portraits[person], 600))) == 1


def test_a_photo_held_against_the_cheek_gets_a_box_of_its_own(find, portraits):
    picture = portraits[1].copy()
    picture[150:310, 345:505] = Square(224, 124, 160).cut(portraits[0], 160)
    _, photo = find.choose(picture)
    assert distance(photo, 425, 230) < 12 and photo.box.side == pytest.approx(94, rel=0.15)
