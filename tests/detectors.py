"""Fixtures for the tests that use a detector."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import metafas
from metafas.faces.squares import Square
from metafas.synthetic.instruments import presented
from metafas.synthetic.scenes import Scene


@pytest.fixture(scope="session")
def starter():
    """The small one, which needs no large download. Studio portraits lie near its threshold, so its bias is raised."""
    state = metafas.load("fast")._state
    weights = state.model.weights | {"output.bias": state.model.weights["output.bias"] + 1}
    return metafas.Detector(replace(state, model=replace(state.model, weights=weights)))


@pytest.fixture(scope="session")
def frames(portraits, find):
    """Two people, each live, on a phone, and with two marks that stand for attacks which nothing has seen."""
    made = {}
    for person, portrait in enumerate(portraits):
        live, generator = find(portrait).box.grown(3.6).cut(portrait, 288), np.random.default_rng(person)
        scene = Scene.of(live, Square(144, 144, 80))
        wall = scene._replace(image=np.full_like(scene.image, 0.6))
        phone, face = presented(scene, "phone", wall, generator)
        made[person] = {
            "live": live,
            "phone": face.grown(3.6).cut(np.uint8(255 * (0.7 * phone).clip(0, 1)), 288),
            "band": live.copy(),
            "dots": live.copy(),
        }
        made[person]["band"][92:104, 100:190] = (20, 200, 40)
        made[person]["dots"][192:250, 60:230][::6, ::6] = made[person]["dots"][193:251, 60:230][::6, ::6] = (
            255,
            0,
            255,
        )
    return made


@pytest.fixture
def save(tmp_path):
    def write(name, pixels, **options):
        (file := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(np.ascontiguousarray(pixels)).save(file, **options)
        return file

    return write


@pytest.fixture(scope="session")
def detector(starter, frames):
    return starter.adapt(live=frames[0]["live"], attack=frames[0]["phone"], channels="rgb")


@pytest.fixture(scope="session")
def lax(starter):
    """It lets every face in."""
    return metafas.Detector(replace(starter._state, threshold=1e-6))
