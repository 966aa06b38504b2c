import numpy as np
import pytest

from metafas.depth.mesh import mesh_triangles, render_depth
from metafas.errors import InputError
from metafas.faces.crop import crop_face
from metafas.faces.model_files import FOLDER_VARIABLE, face_models
from metafas.settings.data import CropSettings

QUAD = np.array([[0, 1, 2], [0, 2, 3]])


def test_a_ramp_renders_exactly():
    ramp = np.array([[0, 0, 1], [1, 0, 0], [1, 0.5, 0], [0, 0.5, 1.0]])
    expected = np.zeros((4, 4))
    expected[:2] = [0.125, 0.375, 0.625, 0.875]
    assert render_depth(ramp, QUAD, 4) == pytest.approx(expected)


def test_the_nearer_surface_hides_the_farther_and_the_crop_clips_both():
    square = np.array([[-1, -1], [2, -1], [2, 2], [-1, 2.0]])
    points = np.vstack([np.column_stack([square, [z] * 4]) for z in (0, 1)])
    assert render_depth(points, np.vstack([QUAD, QUAD + 4]), 2) == pytest.approx(np.ones((2, 2)))


def test_each_face_gets_its_own_label_with_the_nose_nearest(find, portraits):
    labels = []
    for picture in portraits:
        points = crop_face(picture, find(picture), CropSettings(size=256, margin=1.4)).points
        label = render_depth(points, mesh_triangles(face_models()), 32)
        column, row = (32 * points[:, :2]).astype(int).T
        assert label[row[4], column[4]] > 0.9  # the nose's tip
        assert label[row[[159, 145, 386, 374, 13, 14]], column[[159, 145, 386, 374, 13, 14]]].min() > 0.4  # no holes
        assert label[0, 0] == label[-1, -1] == 0
        labels.append(label)
    assert np.abs(labels[0] - labels[1]).max() > 0.2


def test_without_a_network_the_message_names_the_way_out(tmp_path, monkeypatch):
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    with pytest.raises(InputError, match=FOLDER_VARIABLE):
        face_models()
    assert not list(tmp_path.iterdir())
