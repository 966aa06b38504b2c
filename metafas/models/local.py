"""A head that adapts locally: examples change its score only for pictures that resemble them.

    logit(x) = w · z(x) + b + Σᵢ cᵢ k(x, xᵢ),    k(x, y) = exp(γ (cos(M z(x), M z(y)) − 1))

z is a backbone's standardised features, and the sum runs over the examples. Pre-training sets w and b, meta-training
learns the sharpness γ and a scale for each feature in the metric M, and the inner loop steps the coefficients c alone.
M also damps the directions in which all pictures vary most, so that not every webcam's picture resembles every other's.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from metafas.models.backbone import DAMPED, STATISTICS, Standardise, standardised
from metafas.models.network import Network, Weights

THRESHOLD = 0.5  # a logit of zero
MARGIN = 2.8  # of the logit. An example that is so far on its own side changes nothing
SHARPNESS = 4.0  # γ before meta-training
SMOOTHING = 0.1  # keeps near copies from pulling against each other
GUARD = "guard.safetensors"  # beside a starter that training starts from: its guard set's `features` and `live`
PLACES, COEFFICIENTS, MIXING = "places", "coefficients", "mixing"


def margin_losses(logits: Tensor, way: Tensor) -> Tensor:
    """The squared hinge loss. Way 0 is live."""
    return functional.relu(MARGIN - torch.where(way == 0, logits, -logits)).square() / 2


class LocalHead(Network):
    """Features (N × F) to logits (N). If w and b are `solved` for, gradients leave them alone."""

    places: Tensor  # of the examples, as unit vectors in the metric
    coefficients: Tensor
    mixing: Tensor | None  # during the inner loop; see `around`

    def __init__(self, count: int, *, solved: bool) -> None:
        super().__init__(margin_losses)
        self.frozen = frozenset({*STATISTICS, "common", *(["output.weight", "output.bias"] if solved else [])})
        self.body, self.output = Standardise(count), nn.Linear(count, 1)
        self.common = nn.Parameter(torch.zeros(DAMPED, count))
        self.metric, self.sharpness = nn.Parameter(torch.ones(count)), nn.Parameter(torch.ones(1))
        self.register_buffer(PLACES, torch.zeros(0, count))
        self.register_buffer(COEFFICIENTS, torch.zeros(0))
        self.register_buffer(MIXING, None)

    def forward(self, features: Tensor) -> Tensor:
        standard = self.body(features)
        logits: Tensor = self.output(standard)[:, 0]
        if not self.places.numel():
            return logits
        coefficients = self.coefficients if self.mixing is None else self.mixing @ self.coefficients
        return logits + _kernel(_placed(standard, self.common, self.metric), self.places, self.sharpness) @ coefficients

    def scores(self, output: Tensor) -> Tensor:
        return output.double().sigmoid()


def with_statistics(weights: Weights, features: Tensor) -> Weights:
    """Those of these training features. Only the metric damps their common directions; the linear part needs them."""
    weights = standardised(weights, features)
    return weights | {"common": weights[STATISTICS[2]], STATISTICS[2]: torch.zeros_like(weights["common"])}


def places_of(weights: Weights, features: Tensor) -> Tensor:
    standard = Standardise.apply_to(features, *(weights[name] for name in STATISTICS))
    return _placed(standard, weights["common"], weights["metric"])


def around(weights: Weights, examples: Tensor) -> Weights:
    """The weights from which the inner loop starts on these examples' features. They score as the given ones do.

    The coefficients pass through the inverse of the examples' kernel. Each then moves its own example's logit and
    hardly any other's, so a few gradient steps are enough, however many and however alike the examples are.
    """
    places = places_of(weights, examples)
    kernel = _kernel(places, places, weights["sharpness"])
    mixing = torch.linalg.inv(kernel + SMOOTHING * torch.eye(len(places), device=places.device))
    return weights | {PLACES: places, MIXING: mixing, COEFFICIENTS: places.new_zeros(len(places))}


def settled(adapted: Weights) -> Weights:
    """The same scores without the matrix, which grows with the square of the examples."""
    rest = {name: value for name, value in adapted.items() if name != MIXING}
    return rest | {COEFFICIENTS: adapted[MIXING] @ adapted[COEFFICIENTS]}


def _placed(standard: Tensor, common: Tensor, metric: Tensor) -> Tensor:
    return functional.normalize((standard - standard @ common.detach().T @ common.detach()) * metric, dim=1)


def _kernel(places: Tensor, others: Tensor, sharpness: Tensor) -> Tensor:
    return torch.exp(SHARPNESS * sharpness * (places @ others.T - 1))
