import numpy as np
import pytest
import torch

from metafas.depth.prnet.network import PRNet
from tests.prnet_folder import REFERENCE, generated_weights


@pytest.fixture(scope="module")
def output():
    rng = np.random.default_rng(0)
    network = PRNet(generated_weights(rng), torch.device("cpu"))
    return network(rng.random((256, 256, 3), dtype=np.float32))


def test_the_corners_and_an_inner_point_match_tensorflows(output):
    from_tensorflow = {
        (0, 0): (0.504978, 0.426237, 0.537838),
        (0, 255): (0.493696, 0.417262, 0.522040),
        (101, 150): (0.461253, 0.462248, 0.471711),
        (255, 0): (0.505570, 0.369384, 0.554962),
        (255, 255): (0.449840, 0.546710, 0.554568),
    }
    assert output.shape == (256, 256, 3)
    for point, expected in from_tensorflow.items():
        assert output[point] == pytest.approx(expected, abs=1e-5)


@pytest.mark.skipif(not REFERENCE.is_dir(), reason="needs TensorFlow's output")
def test_a_grid_of_points_matches_tensorflows(output):
    expected = np.load(REFERENCE / "expected.npy")
    assert expected.std() > 0.01
    np.testing.assert_allclose(output[::17, ::17], expected, rtol=0, atol=1e-4)
