"""Each quick way of running a network, against the plain one."""

import os
import subprocess
import sys
from dataclasses import replace

import pytest
import torch
from torch import nn
from torch.func import functional_call

from metafas.learning.engine import plan
from metafas.learning.engine.compute import upload
from metafas.learning.engine.learner import Batch, Learner, PassPlan, Task
from metafas.learning.engine.optimiser import Adam
from metafas.learning.maml import InnerRule, meta_gradient
from metafas.models.factory import build_network, initial_weights
from metafas.models.network import Network
from metafas.settings.training import NetworkSettings

NETWORKS = [NetworkSettings(name="depthnet", width=16), NetworkSettings(name="resnet10", width=64)]
RULE, CPU = InnerRule(1e-3, 2), torch.device("cpu")
on_a_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")


class Odd(Network):
    """Strides, groups and dilation, a frozen kernel, a weight that is never used, and layers with no closed form."""

    def __init__(self):
        super().__init__(lambda output, target: (output - target).square())
        self.unused = nn.Parameter(torch.ones(1))
        self.layers = nn.Sequential(
            *(nn.Conv2d(3, 6, 3, 2, 2, 2), nn.GroupNorm(3, 6), nn.ReLU(inplace=True)),
            *(nn.Conv2d(6, 6, (1, 3), groups=2, bias=False), nn.GroupNorm(2, 6, affine=False), nn.GELU()),
            *(nn.Conv2d(6, 4, 3, padding="same"), nn.ReLU(), nn.GroupNorm(1, 4), nn.Conv2d(4, 1, 1)),
        )
        self.layers[3].requires_grad_(False)
        self.layers[8].bias.requires_grad_(False)

    def forward(self, pixels):
        return self.layers(pixels).mean(dim=(1, 2, 3))


@pytest.mark.parametrize("layout", [torch.contiguous_format, torch.channels_last])
def test_closed_forms_equal_autograd_in_any_network(layout):
    torch.manual_seed(0)
    network, batch = Odd().double(), Batch(*(torch.rand(size).double() for size in ((5, 3, 9, 11), 5, 5)))
    weights = {name: torch.randn_like(weight) for name, weight in network.named_parameters() if weight.requires_grad}
    vector = {name: torch.randn_like(value) for name, value in weights.items()}

    def loss(*values):
        output = functional_call(network, dict(zip(weights, values, strict=True)), batch.inputs)
        return network.losses(output, batch.target) @ batch.share

    _, expected = torch.autograd.functional.vhp(loss, tuple(weights.values()), tuple(vector.values()))
    product = Learner(network, PassPlan(2, layout)).hessian_product(weights, batch, vector)
    torch.testing.assert_close(tuple(product.values()), expected, rtol=1e-9, atol=1e-11)


@pytest.mark.parametrize("name", ["depthnet", "resnet10"])
def test_small_passes_do_without_closed_forms_and_give_the_same(name):
    torch.manual_seed(0)
    settings = NetworkSettings(name=name, width=4)
    small = plan.learner_for(settings, 32, CPU)
    assert small.plan.closed_forms_from > 3
    weights = {
        key: value.double() + torch.randn_like(value) / 50 for key, value in initial_weights(settings, 0).items()
    }
    target = torch.rand(3, 4, 4).double() if settings.predicts_depth else torch.tensor([0, 1, 1])
    batch = Batch(torch.randn(3, 3, 32, 32).double(), target, torch.rand(3).double())
    expected = Learner(small.network, PassPlan(3)).hessian_product(weights, batch, weights)
    torch.testing.assert_close(small.hessian_product(weights, batch, weights), expected, rtol=1e-8, atol=1e-10)


def case(settings, portraits, device):
    torch.manual_seed(0)
    weights = {name: value.to(device) for name, value in initial_weights(settings, 0).items()}

    def batch(shift):
        crops = torch.stack([torch.tensor(portrait[shift : shift + 384 : 6, 40:424:6]) for portrait in portraits])
        target = torch.rand(2, 8, 8) if settings.predicts_depth else torch.arange(2)
        return Batch(*(upload(tensor.numpy(), device) for tensor in (crops, target, torch.full([2], 0.5))))

    return weights, [Task(2, batch(shift), batch(shift + 9)) for shift in (0, 30)]


def flat_gradient(learner, weights, task):
    return torch.cat([value.flatten().cpu() for value in meta_gradient(learner, weights, task, RULE)[1].values()])


@pytest.mark.parametrize("settings", NETWORKS, ids=lambda network: network.name)
def test_the_precision_is_the_one_in_the_settings_whatever_the_hardware(settings, portraits):
    weights, (task, _) = case(settings, portraits, CPU)
    plain = flat_gradient(Learner(build_network(settings), PassPlan(1)), weights, task).double()
    default, reduced = (
        flat_gradient(plan.learner_for(each, 64, CPU), weights, task).double()
        for each in (settings, replace(settings, precision="bfloat16"))
    )
    assert 0.99 < torch.cosine_similarity(reduced, plain, 0) < 0.999999 < torch.cosine_similarity(default, plain, 0)


WIDTHS = """
import torch
from metafas.learning.engine.learner import Batch, Learner, PassPlan
from metafas.learning.engine.plan import learner_for
from metafas.models.factory import build_network
from metafas.settings.training import NetworkSettings

torch.set_num_threads(1)
torch.manual_seed(0)
for name, widths in (("resnet10", [*range(2, 10), 12, 15, 17]), ("resnet18", [4]), ("resnet50", [2]), ("alexnet", [2])):
    for width in widths:
        settings = NetworkSettings(name=name, width=width)
        network = build_network(settings).double()
        weights = {name: value.detach() for name, value in network.named_parameters()}
        batch = Batch(torch.randn(4, 3, 32, 32).double(), torch.tensor([0, 0, 1, 1]), torch.ones(4).double() / 4)
        single = {name: value.float() for name, value in weights.items()}
        rounded = Batch(batch.inputs.float(), batch.target, batch.share.float())
        plain, quick = Learner(network, PassPlan(4)), learner_for(settings, 32, torch.device("cpu"))
        closed = Learner(quick.network, quick.plan._replace(closed_forms_from=0))  # as in a larger pass
        for found, expected in (
            (quick.gradient(single, rounded)[1], plain.gradient(weights, batch)[1]),
            (quick.hessian_product(single, rounded, single), product := plain.hessian_product(weights, batch, weights)),
            (closed.hessian_product(single, rounded, single), product),
        ):
            for key in expected:
                assert (found[key] - expected[key]).norm() <= 0.01 * expected[key].norm() + 1e-5, (name, width, key)
"""


@pytest.mark.parametrize("instructions", ["AVX2", "ALL"])
def test_narrow_networks_neither_crash_nor_get_wrong_derivatives(instructions):
    """Double precision does not go through oneDNN."""
    subprocess.run([sys.executable, "-c", WIDTHS], env=os.environ | {"ONEDNN_MAX_CPU_ISA": instructions}, check=True)


def test_a_heavy_network_takes_several_large_pictures_in_a_pass():
    assert [plan.learner_for(network, 256, CPU).plan.chunk for network in NETWORKS] == [1, 3]


def test_the_outer_loop_is_adam(compute):
    weights, gradient = (
        {"a": torch.arange(6.0).view(2, 3)},
        lambda current, item: (torch.zeros(()), {"a": item * current["a"]}),
    )
    loop, expected = Adam(weights, 0.1, compute, penalty=0.3), weights["a"].clone()
    adam = torch.optim.Adam([expected], 0.1, weight_decay=0.6)
    for batch in ([1, 8], [-3, 0], [2]):
        loop.step(loop.mean_gradient(gradient, batch)[1])
        expected.grad = (sum(batch) / len(batch) * expected).clamp(-10, 10)
        adam.step()
    torch.testing.assert_close(loop.weights["a"] - weights["a"], expected - weights["a"])


@on_a_gpu
@pytest.mark.parametrize("pictures", [0, pytest.param(1e9, marks=pytest.mark.slow)], ids=["replayed", "compiled"])
@pytest.mark.parametrize("settings", NETWORKS, ids=lambda network: network.name)
def test_a_gpu_agrees_with_the_processor_and_is_never_waited_for(settings, pictures, portraits):
    (weights, tasks), (gpu_weights, gpu_tasks) = (
        case(settings, portraits, device) for device in (CPU, torch.device("cuda"))
    )
    plain = Learner(build_network(settings), PassPlan(1))
    quick = plan.learner_for(
        replace(settings, precision="bfloat16") if pictures else settings, 64, torch.device("cuda"), pictures=pictures
    )
    for task, gpu_task in zip(tasks, gpu_tasks, strict=True):
        expected, found = flat_gradient(plain, weights, task), flat_gradient(quick, gpu_weights, gpu_task)
        assert torch.cosine_similarity(found.double(), expected.double(), 0) > (0.99 if pictures else 0.999)
    torch.cuda.set_sync_debug_mode("error")
    try:
        meta_gradient(quick, gpu_weights, gpu_tasks[0], RULE)
    finally:
        torch.cuda.set_sync_debug_mode("default")
