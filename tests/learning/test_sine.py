"""MAML's own check (Finn et al., 2017, section 5.1), through the loops that the face methods use."""

import math

import torch
from torch import nn

from metafas.learning.engine.learner import Batch, Learner, PassPlan, Task
from metafas.learning.engine.optimiser import Adam
from metafas.learning.maml import InnerRule, adapt, meta_gradient
from metafas.models.network import Network

RULE = InnerRule(rate=0.01, steps=1)


class Regressor(Network):
    def __init__(self):
        super().__init__(lambda output, target: (output - target).square())
        self.layers = nn.Sequential(nn.Linear(1, 40), nn.ReLU(), nn.Linear(40, 40), nn.ReLU(), nn.Linear(40, 1))

    def forward(self, x):
        return self.layers(x)[:, 0]


def wave():
    amplitude, phase = 0.1 + 4.9 * torch.rand(()), math.pi * torch.rand(())
    points = (10 * torch.rand(count, 1) - 5 for count in (10, 50))
    return Task(
        1, *(Batch(x, amplitude * torch.sin(x[:, 0] + phase), torch.full((len(x),), 1 / len(x))) for x in points)
    )


def test_meta_learning_beats_fine_tuning_by_a_wide_margin(compute):
    torch.manual_seed(0)
    learner = Learner(network := Regressor(), PassPlan(chunk=100))
    start = {name: value.detach() for name, value in network.named_parameters()}
    batches, tests = [[wave() for _ in range(4)] for _ in range(1000)], [wave() for _ in range(50)]

    def trained(gradient):
        optimiser = Adam(start, 5e-3, compute)
        for batch in batches:
            optimiser.step(optimiser.mean_gradient(gradient, batch)[1])
        return optimiser.weights

    def error(weights, rate):
        adapted = (adapt(learner, weights, 1, task.support, InnerRule(rate, 10)) for task in tests)
        return sum(float(learner.gradient(w, task.query)[0]) for w, task in zip(adapted, tests, strict=True)) / len(
            tests
        )

    meta = trained(lambda weights, task: meta_gradient(learner, weights, task, RULE))
    plain = trained(lambda weights, task: learner.gradient(weights, task.query))
    # The baseline is even given its best rate.
    assert error(meta, RULE.rate) < min(error(plain, rate) for rate in (0.003, 0.01, 0.02)) / 3
