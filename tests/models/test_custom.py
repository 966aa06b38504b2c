import sys

import pytest
import torch

from metafas.errors import InputError
from metafas.learn.inner_loop import InnerRule, Task, meta_gradient
from metafas.learn.learner import Batch
from metafas.learn.tuning import learner_for
from metafas.models.factory import initial_weights
from metafas.settings.network import NetworkSettings

CODE = """
from torch import nn

def depth(width):
    frozen = nn.Conv2d(3, width, 1).requires_grad_(False)
    return nn.Sequential(frozen, nn.Dropout(), nn.Conv2d(width, 1, 8, 8))

def too_large(width):
    return nn.Conv2d(3, 1, 1)

def batched(width):
    return nn.BatchNorm2d(3)

def averaged(output, target):
    return (output - target).mean()
"""


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    (tmp_path / "custom").mkdir()
    (tmp_path / "custom/mine.py").write_text(CODE)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    for name in ("custom", "custom.mine"):
        sys.modules.pop(name, None)


def gradient(name="custom.mine.depth", output="depth", loss=None, seed=0):
    settings = NetworkSettings(name=name, width=4, output=output, loss=loss)
    learner = learner_for(settings, 16, torch.device("cpu"))
    batch = Batch(torch.ones(2, 3, 16, 16), torch.ones(2, 2, 2), torch.ones(2) / 2)
    return meta_gradient(learner, initial_weights(settings, seed), Task(2, batch, batch), InnerRule(0.01, 2))[1]


def test_a_custom_network_follows_the_seed_and_keeps_what_it_froze():
    first, again, other = gradient(), gradient(), gradient(seed=1)
    assert set(first) == {"body.2.weight", "body.2.bias"}
    assert first["body.2.bias"] == again["body.2.bias"] != other["body.2.bias"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"name": "custom.gone.depth"}, "has no custom/gone.py"),
        ({"name": "custom.mine.gone"}, "has no class or function gone"),
        ({"name": "custom.mine.too_large"}, "must return N × 2 × 2"),
        ({"name": "custom.mine.batched"}, "has batch norm"),
        ({"output": "features"}, "needs the attribute out_features"),
        ({"loss": "custom.mine.averaged"}, "one value per picture"),
    ],
)
def test_a_broken_contract_is_named(settings, message):
    with pytest.raises(InputError, match=message):
        gradient(**settings)
