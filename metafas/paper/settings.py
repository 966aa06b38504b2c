"""The paper's settings, by their keys in params.yaml."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any, NamedTuple

from metafas.settings.params import Params

_META = {"tasks": 20_000, "queries": 15, "inner_steps": 5}
_SUPERVISED = ("dr", "cs", "fas_td_sf", "alexnet", "resnet18", "resnet50")


def flat(values: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested settings by their dotted keys."""
    result: dict[str, Any] = {}
    for key, value in values.items():
        if isinstance(value, Mapping):
            result |= flat(value, f"{prefix}{key}.")
        else:
            result[prefix + key] = list(value) if isinstance(value, tuple) else value
    return result


# Sections 3.1, 3.2 and 4.2.
STATED = flat(
    {
        "crop": {"size": 256},
        "episode": {"attack_ways": 4},
        "network": {name: {"width": 64} for name in ("cs", "alexnet", "resnet18", "resnet50")},
        "meta_train": {
            "dr": {**_META, "batch": 4, "inner_rate": 1e-3, "outer_rate": 1e-4},
            "cs": {**_META, "batch": 5, "inner_rate": 1e-2, "outer_rate": 1e-3},
        },
        "evaluate": {"tasks": 100, "queries": 15, "inner_steps": 20},
    }
)
# Where it is silent: the authors' later code, for AIM-FAS and for FAS-TD's successor.
LATER = flat(
    {
        "crop": {"margin": 1.2},
        "network": {"dr": {"width": 16}, "fas_td_sf": {"width": 64}},
        "pretrain": {name: {"steps": 14_000, "batch": 32, "rate": 1e-3} for name in _SUPERVISED},
        "meta_train": {name: {"weight_penalty": 1e-5} for name in ("dr", "cs")},
        "evaluate": {"threshold": "equal_error"},
    }
)
# Ours, for runs of that length.
OURS = flat(
    {
        "split": {"frames": 30},
        "network": {name: {"precision": "bfloat16"} for name in _SUPERVISED},
        "compare": {"baselines": ["dr", "fas_td_sf", "cs", "alexnet"]},
        "meta_train": {name: {"validations": 20, "validation_tasks": 50} for name in ("dr", "cs")},
        "evaluate": {"validation_tasks": 100, "fine_tune_rates": [1e-4, 1e-3, 1e-2]},
    }
)
# Stated too, but not written into a project: either they are the defaults, or a run would need more to start.
IMPLIED = flat(
    {
        "depth": {"source": "prnet"},
        "network": {"dr": {"name": "depthnet"}, "cs": {"name": "resnet10", "fixed_ways": 5}},
        "meta_train": {name: {"first_order": False, "step_size": "fixed", "mixed_shots": []} for name in ("dr", "cs")},
    }
)


def settings_for(benchmark: str) -> dict[str, Any]:
    """What `metafas init --benchmark` writes for a public benchmark."""
    settings = STATED | LATER | OURS
    if benchmark == "minicross-2":
        settings |= {"evaluate.tasks": 1}
    if benchmark.startswith("siw"):  # Table 9 has depth networks only
        settings |= {"compare.meta": ["dr"], "compare.baselines": ["dr", "fas_td_sf"]}
    return settings


class Difference(NamedTuple):
    key: str
    ours: Any
    theirs: Any
    source: str


def differences(params: Params) -> list[Difference]:
    """Every setting in use that is not as the paper, or failing that the authors' later code, has it."""
    ours, meta, baselines = flat(asdict(params)), params.compare.meta, params.compare.baselines
    in_use = {"network": meta + baselines, "meta_train": meta, "pretrain": baselines}
    stated = {key: value for key, value in settings_for(params.split.benchmark).items() if key in STATED} | IMPLIED
    if "dr" in meta:
        ours["meta_train.dr.pretrained"] = params.meta_train["dr"].pretrained is not False
        ours["network.dr.loss"] = params.network["dr"].loss or "contrastive"
        stated |= {"meta_train.dr.pretrained": True, "network.dr.loss": "contrastive"}
    if params.split.benchmark.startswith("siw"):
        stated |= {"split.frames": "all"}
    return [
        Difference(key, ours[key], value, source)
        for source, values in (("the paper", stated), ("the authors' later code", LATER))
        for key, value in values.items()
        if (section := key.split(".")[0]) not in in_use or key.split(".")[1] in in_use[section]
        if ours[key] != value
    ]
