from dataclasses import replace

import pytest
import torch

from metafas.errors import InputError
from metafas.models.backbone import build_backbone, feature_count, quick_backbone
from metafas.models.network import one_thread
from metafas.models.published import PUBLISHED
from metafas.models.transformer import Frozen, HalvedLayer
from metafas.runtime.parallel import sharing_cores
from metafas.settings.training import NetworkSettings, View

DINOV2 = NetworkSettings(name="dinov2", views=(View(size=84, shrink=1, layers=(3, 6, 9)),))


def test_the_backbone_gives_what_the_transformers_library_does():
    pixels = torch.linspace(-1, 1, 3 * 84 * 84).mul(40).sin().view(1, 3, 84, 84)
    expected = [-0.008944, -0.053034, -0.369198, 0.848998, 0.035990, -1.199703]  # from its Dinov2Model, version 5.27
    exact, reduced = (quick_backbone(DINOV2, torch.device("cpu"), precision) for precision in ("float32", "bfloat16"))
    for backbone, tolerance in ((build_backbone(DINOV2), 1e-4), (exact, 1e-4), (reduced, 0.03)):
        assert backbone(pixels)[0, ::384].tolist() == pytest.approx(expected, abs=tolerance)


def test_a_processor_without_bfloat16_rounds_as_one_with_it_does_and_multiplies_in_float32(monkeypatch):
    monkeypatch.setattr("metafas.models.transformer.has_bfloat16", lambda device: False)
    torch.manual_seed(0)
    weight, bias, tokens = torch.randn(8, 16), torch.randn(8), torch.randn(1, 4, 16)
    (layer := Frozen(weight, bias)).pack(4, torch.bfloat16)
    expected = tokens.bfloat16().double() @ weight.bfloat16().double().T + bias
    torch.testing.assert_close(layer(tokens), expected.float())
    assert layer.weight.dtype == torch.float32


def test_other_weights_are_refused(tmp_path, monkeypatch):
    (tmp_path / "model.safetensors").write_text("half a download")
    monkeypatch.setenv("METAFAS_BACKBONE", str(tmp_path))
    with pytest.raises(InputError, match=r"is not the model\.safetensors of facebook/dinov2-small") as refusal:
        build_backbone(DINOV2)
    assert f"into {tmp_path / 'dinov2-small'}," in str(refusal.value) and "delete" not in str(refusal.value)


@pytest.mark.slow  # it downloads 813 MB
def test_the_large_backbone_gives_what_the_transformers_library_does():
    network = NetworkSettings(name="siglip", views=(View(size=224, shrink=1, layers=(5,)),))
    pixels = torch.linspace(-1, 1, 3 * 224 * 224).mul(40).sin().view(1, 3, 224, 224)
    expected = [
        -0.023973,
        1.123251,
        0.291351,
        0.023149,
        0.739849,
        -0.569654,
    ]  # from its SiglipVisionModel, version 5.27
    for backbone in (build_backbone(network), quick_backbone(network, torch.device("cpu"), "float32")):
        assert backbone(pixels)[0, 768::128].tolist() == pytest.approx(expected, abs=1e-4)
    reduced = quick_backbone(network, torch.device("cpu"), "bfloat16")
    assert torch.cosine_similarity(reduced(pixels), backbone(pixels)) > 0.9995


@pytest.mark.parametrize(("precision", "tolerance"), [("float32", 1e-4), ("bfloat16", 0.03)])
def test_halved_layers_give_the_same_bits_on_one_core_and_on_two(precision, tolerance, monkeypatch):
    monkeypatch.setattr("metafas.models.backbone.WORTH_HALVING", 384)
    pixels = torch.linspace(-1, 1, 3 * 84 * 84).mul(40).sin().view(1, 3, 84, 84)
    halved = quick_backbone(DINOV2, torch.device("cpu"), precision)
    assert isinstance(halved.layers[0], HalvedLayer)
    with one_thread():
        alone = halved(pixels)
        with sharing_cores(2):
            assert torch.equal(halved(pixels), alone)
    assert (alone - build_backbone(DINOV2)(pixels)).square().mean().sqrt() < tolerance


def test_a_model_from_the_hub_sees_pictures_as_our_own_copy_of_it_does():
    view = View(size=84, layers=(3, 6))
    hub = NetworkSettings(name=PUBLISHED["dinov2"].name, revision=PUBLISHED["dinov2"].revision, views=(view,))
    pixels = torch.linspace(-1, 1, 3 * 96 * 96).mul(40).sin().view(1, 3, 96, 96)
    theirs, ours = build_backbone(hub)(pixels), build_backbone(NetworkSettings(name="dinov2", views=(view,)))(pixels)
    assert theirs.shape == (1, feature_count(hub)) == (1, 3 * 384)
    assert torch.cosine_similarity(theirs[:, 384:768], ours[:, 3 * 384 :]) > 0.99  # the mean patch of layer 6
    with pytest.raises(InputError, match="has the layers 1 to 12"):
        feature_count(replace(hub, views=(View(size=84, layers=(13,)),)))
    with pytest.raises(ValueError, match="all 40 characters"):
        replace(hub, revision="main")
