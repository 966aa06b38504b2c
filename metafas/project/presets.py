"""What `metafas init` changes in params.yaml, whose own values suit the demo."""

from typing import Any

from metafas.paper.settings import flat, settings_for
from metafas.records.index import DEMO
from metafas.splits.catalogue import PUBLIC

_SMALL_NETWORKS = ("dr", "cs", "fas_td_sf", "alexnet", "resnet18", "resnet50")
# For a detector to deploy. The project's crop is the starter's, and the small networks keep a crop of their own.
_OWN_DATA = flat(
    {
        "split": {"cameras": 30},
        "crop": {"size": 224, "margin": 3.6, "inside": True},
        "compare": {"meta": ["tuned", "tuned_dr"], "baselines": ["starter", "tuned", "tuned_dr"]},
        "episode": {"same_domain": True},
        "evaluate": {"tasks": 100, "validation_tasks": 40, "inner_steps": 5, "fine_tune_rates": [0.004, 0.016, 0.064]},
    }
) | {f"network.{method}.crop": {"size": 32, "margin": 1.4} for method in _SMALL_NETWORKS}
# For the paper's claim, with its two networks.
_CROSS_SOURCE = flat(
    {
        "split": {"cameras": 120},
        "compare": {"seeds": [0, 1, 2]},
        "episode": {"same_domain": True},
        "pretrain": {"dr": {"steps": 1600}, "cs": {"steps": 1600}},
        "meta_train": {
            "dr": {
                "tasks": 800,
                "inner_steps": 3,
                "outer_rate": 5e-4,
                "step_size": "meta_sgd",
                "mixed_shots": [1, 1, 5],
            },
            "cs": {"mixed_shots": [1, 5]},
        },
        "evaluate": {
            "tasks": 100,
            "validation_tasks": 40,
            "inner_steps": 10,
            "fine_tune_rates": [0.001, 0.004, 0.016, 0.064],
        },
    }
)


def preset(benchmark: str, folds: int) -> dict[str, Any]:
    """By dotted key."""
    every_fold = {"compare.folds": list(range(1, folds + 1))}
    if benchmark in PUBLIC:
        return settings_for(benchmark) | every_fold
    if benchmark == "cross-source":
        return _CROSS_SOURCE | every_fold
    return {} if benchmark == DEMO else _OWN_DATA
