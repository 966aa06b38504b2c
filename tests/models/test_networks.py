from dataclasses import replace

import pytest
import torch
from torch.nn import functional

from metafas.errors import InputError
from metafas.models.factory import build_network
from metafas.models.losses import depth_losses
from metafas.models.model import load_model, save_model, untrained
from metafas.settings.data import CropSettings
from metafas.settings.training import NetworkSettings


def test_the_depth_network_has_the_authors_size():
    network = build_network(NetworkSettings(name="depthnet", width=16))
    convolutions = [layer for layer in network.modules() if isinstance(layer, torch.nn.Conv2d)]
    assert sum(p.numel() for layer in convolutions for p in layer.parameters()) == 139_217
    assert network(torch.zeros(1, 3, 256, 256)).shape == (1, 32, 32)


def test_the_classifier_has_ten_layers():
    network = build_network(NetworkSettings(name="resnet10", width=64, fixed_ways=5))
    assert sum(p.ndim > 1 and "shortcut" not in name for name, p in network.named_parameters()) == 10
    assert network(torch.zeros(1, 3, 256, 256)).shape == (1, 5)


@pytest.mark.parametrize(
    ("name", "count"), [("resnet18", 11_689_512), ("resnet50", 25_557_032), ("alexnet", 61_100_840)]
)
def test_the_baselines_have_their_usual_sizes(name, count):
    """With ImageNet's 1,000 outputs. Our ResNets' first layer has 64 biases more."""
    with torch.device("meta"):
        network = build_network(NetworkSettings(name=name, width=64, fixed_ways=1000))
        assert network(torch.zeros(1, 3, 256, 256)).shape == (1, 1000)
    assert sum(p.numel() for p in network.parameters()) == count + 64 * ("resnet" in name)


def test_the_depth_loss_is_the_papers_eight_kernels_plus_the_squared_error():
    predicted, label = torch.rand(2, 3, 6, 6, dtype=torch.float64, generator=torch.Generator().manual_seed(0))
    kernels = torch.eye(9, dtype=torch.float64)[[0, 1, 2, 3, 5, 6, 7, 8]]
    kernels[:, 4] = -1
    contrasts = [functional.conv2d(maps[:, None], kernels.view(8, 1, 3, 3), padding=1) for maps in (predicted, label)]
    expected = functional.mse_loss(predicted, label) + functional.mse_loss(*contrasts)
    torch.testing.assert_close(depth_losses(predicted, label).mean(), expected, rtol=1e-12, atol=0)


def test_a_classifiers_live_score_starts_the_same_for_any_number_of_ways():
    network, pixels = build_network(NetworkSettings(name="resnet10", width=4)), torch.randn(3, 3, 16, 16)
    weights = dict(network.named_parameters())
    outputs = [torch.func.functional_call(network, network.for_task(weights, ways), pixels) for ways in (2, 5, 18)]
    assert [output.shape[1] for output in outputs] == [2, 5, 18]
    assert all(torch.allclose(network.scores(output), network.scores(outputs[0]), atol=1e-6) for output in outputs)


def test_a_model_comes_back_whole_and_a_damaged_one_is_refused(tmp_path):
    model = untrained(NetworkSettings(name="depthnet", width=4), CropSettings(size=32, margin=1.4), 0, synthetic=True)
    save_model(model := replace(model, threshold=0.25, inner_rate=0.1, inner_steps=3, live_share=0.2), tmp_path)
    loaded = load_model(tmp_path)
    assert replace(loaded, weights={}) == replace(model, weights={})
    torch.testing.assert_close(loaded.weights, model.weights, rtol=0, atol=0)
    (tmp_path / "weights.safetensors").write_bytes(b"rubbish")
    with pytest.raises(InputError, match="damaged"):
        load_model(tmp_path)
