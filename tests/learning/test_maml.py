import math
import weakref

import higher
import pytest
import torch
from torch.func import functional_call

from metafas.learning.engine.batches import loss_shares
from metafas.learning.engine.learner import Batch, Learner, PassPlan, Task
from metafas.learning.maml import InnerRule, adapt, meta_gradient
from metafas.learning.step_sizes import with_step_sizes
from metafas.models.factory import build_network
from metafas.settings.training import NetworkSettings

NETWORKS = {
    "depth": NetworkSettings(name="depthnet", width=16),
    "classifier": NetworkSettings(name="resnet10", width=4),
    "fixed head": NetworkSettings(name="resnet10", width=4, fixed_ways=3),
}
RULE = InnerRule(rate=0.01, steps=3)


def flat(weights):
    return torch.cat([value.flatten() for value in weights.values()])


class Case:
    """A random network and a random three-way task, in double precision."""

    def __init__(self, settings, device="cpu"):
        torch.manual_seed(0)
        self.settings, self.device, self.network = settings, device, build_network(settings).double()
        self.weights = {name: value.detach().to(device) for name, value in self.network.named_parameters()}
        self.learner = Learner(self.network, PassPlan(chunk=4, layout=torch.channels_last))
        self.task = Task(3, self.batch([0, 0, 1, 1, 2, 2]), self.batch([0, 1, 2] * 3))

    def batch(self, ways):
        target = torch.rand(len(ways), 2, 2).double() if self.settings.predicts_depth else torch.tensor(ways)
        share = torch.tensor(loss_shares(ways, 1 / 3), dtype=torch.float64)
        return Batch(*(each.to(self.device) for each in (torch.randn(len(ways), 3, 16, 16).double(), target, share)))

    def scores(self, support, inputs):
        return self.learner.scores(adapt(self.learner, self.weights, 3, support, RULE), inputs)


@pytest.fixture(params=NETWORKS)
def case(request):
    return Case(NETWORKS[request.param])


def unrolled_by_higher(case):
    """The adapted weights and the meta-gradient. A shared head is spelt out as three rows, and summed by hand."""
    network, weights, shared = case.network, dict(case.weights), case.settings is NETWORKS["classifier"]
    if shared:
        network = build_network(NETWORKS["fixed head"]).double()
        weights["output.weight"] = weights["output.weight"][[0, 1, 1]]
        weights["output.bias"] = weights["output.bias"][[0, 1, 1]] - math.log(2) * torch.tensor([0, 1, 1]).double()
        network.load_state_dict(weights)
    optimiser = torch.optim.SGD(network.parameters(), lr=RULE.rate)
    _, support, query = case.task
    with higher.innerloop_ctx(network, optimiser, copy_initial_weights=False) as (model, inner):
        for _ in range(RULE.steps):
            inner.step(network.losses(model(support.inputs), support.target).mean())
        network.losses(model(query.inputs), query.target).mean().backward()
        change = torch.cat([value.detach().flatten() for value in model.parameters()]) - flat(weights)
    gradient = {name: value.grad for name, value in network.named_parameters()}
    if shared:
        for name in ("output.weight", "output.bias"):
            gradient[name] = torch.stack([gradient[name][0], gradient[name][1:].sum(dim=0)])
    return change, gradient


def test_the_update_and_the_meta_gradient_equal_highers(case):
    _, gradient = meta_gradient(case.learner, case.weights, case.task, RULE)
    adapted = adapt(case.learner, case.weights, 3, case.task.support, RULE)
    change, expected = unrolled_by_higher(case)
    torch.testing.assert_close(
        flat(adapted) - flat(case.network.for_task(case.weights, 3)), change, rtol=1e-8, atol=1e-12
    )
    torch.testing.assert_close(gradient, expected, rtol=1e-8, atol=1e-11)
    assert all(value.abs().max() > 0 for value in gradient.values())


def test_the_meta_gradient_matches_finite_differences_and_first_order_does_not(case):
    direction, step = {name: torch.randn_like(value) for name, value in case.weights.items()}, 1e-8

    def query_gradient(distance):
        moved = {name: value + distance * direction[name] for name, value in case.weights.items()}
        return case.learner.gradient(adapt(case.learner, moved, 3, case.task.support, RULE), case.task.query)

    slope = float(query_gradient(step)[0] - query_gradient(-step)[0]) / (2 * step)
    _, gradient = meta_gradient(case.learner, case.weights, case.task, RULE)
    assert float(flat(gradient) @ flat(direction)) == pytest.approx(slope, rel=1e-5)
    first_order = sum(
        float((value * direction[name]).sum()) for name, value in query_gradient(0)[1].items() if "output" not in name
    )
    second_order = sum(
        float((value * direction[name]).sum()) for name, value in gradient.items() if "output" not in name
    )
    assert first_order != pytest.approx(second_order, rel=0.01)


def unrolled(case, learned, first_order):
    """The query loss through plain autograd, with the step sizes spelt out."""
    _, support, query = case.task
    plain = {name: learned[name] for name in case.weights}
    weights = case.network.for_task(plain, 3)
    rows = [0, 1, 1] if case.settings is NETWORKS["classifier"] else slice(None)

    def loss(batch):
        return case.network.losses(functional_call(case.network, weights, batch.inputs), batch.target) @ batch.share

    def size(name, step):
        if "step_alpha:" in learned:
            return learned["step_alpha:"] * learned["step_gamma:"] ** step
        each = learned.get(f"step:{name}", RULE.rate)
        return each[rows] if torch.is_tensor(each) and name.startswith("output") else each

    for step in range(RULE.steps):
        slopes = torch.autograd.grad(
            loss(support), list(weights.values()), create_graph=not first_order, retain_graph=True
        )
        weights = {name: weights[name] - size(name, step) * slope for name, slope in zip(weights, slopes, strict=True)}
    return loss(query)


@pytest.mark.parametrize(("kind", "first_order"), [("fixed", True), ("meta_sgd", False), ("aim", False), ("aim", True)])
def test_each_variants_meta_gradient_equals_the_unrolled_one(case, kind, first_order):
    learned = with_step_sizes(case.weights, kind, RULE.rate)
    learned = {name: value * (1 + 0.2 * torch.rand_like(value)) for name, value in learned.items()}
    _, gradient = meta_gradient(case.learner, learned, case.task, RULE._replace(first_order=first_order))
    leaves = {name: value.clone().requires_grad_() for name, value in learned.items()}
    unrolled(case, leaves, first_order).backward()
    torch.testing.assert_close(gradient, {name: leaf.grad for name, leaf in leaves.items()}, rtol=1e-8, atol=1e-11)


def test_a_score_does_not_depend_on_the_rest_of_its_batch(case):
    _, support, query = case.task
    alone = torch.cat([case.scores(support, picture[None]) for picture in query.inputs[:5]])
    torch.testing.assert_close(alone, case.scores(support, query.inputs)[:5], rtol=0, atol=1e-12)


def test_giving_each_live_picture_three_times_changes_no_score(case):
    _, support, query = case.task
    rows = [0, 0, 0, 1, 1, 1, 2, 3, 4, 5]
    share = torch.tensor(loss_shares([row // 2 for row in rows], 1 / 3), dtype=torch.float64)
    tripled = Batch(support.inputs[rows], support.target[rows], share)
    torch.testing.assert_close(
        case.scores(tripled, query.inputs), case.scores(support, query.inputs), rtol=0, atol=1e-12
    )
    unweighted = tripled._replace(share=torch.full_like(share, 0.1))
    assert not torch.allclose(case.scores(unweighted, query.inputs), case.scores(support, query.inputs))


def test_adapting_leaves_the_original_alone(case):
    before = flat(case.weights)
    case.scores(case.task.support, case.task.query.inputs)
    meta_gradient(case.learner, case.weights, case.task, RULE)
    assert torch.equal(flat(case.weights), before)


def test_activations_held_do_not_grow_with_the_steps(case):
    alive, counts = weakref.WeakSet(), []

    class Marker:
        """Lives as long as the graph of one pass."""

    def mark(_network, _inputs, output):
        alive.add(output.grad_fn.metadata.setdefault("marker", Marker()))
        counts.append(len(alive))

    case.network.register_forward_hook(mark)
    meta_gradient(case.learner, case.weights, case.task, InnerRule(0.01, 6))
    assert len(counts) > 24 and max(counts) <= 2


@pytest.mark.parametrize("name", NETWORKS)
def test_nothing_is_left_on_the_processor_when_the_weights_are_elsewhere(name):
    case = Case(NETWORKS[name], device="meta")
    loss, gradient = meta_gradient(case.learner, case.weights, case.task, InnerRule(0.01, 1))
    assert {value.device.type for value in (loss, *gradient.values())} == {"meta"}
