"""The paper's ablations, each as a few sets of changes to a project's settings."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from metafas.settings.params import Params

BENCHMARK = "minicross-1"  # on which the paper made them all


class Arm(NamedTuple):
    label: str
    changes: dict[str, Any]  # by dotted key
    published: Mapping[str, str] = {}  # by method


class Ablation(NamedTuple):
    title: str
    arms: Callable[[Params], list[Arm]]
    baselines: bool = False  # whether their rows are shown
    axis: str = ""  # what a figure plots ACER against; a table has none


def _only(shots: list[int], meta: list[str], baselines: list[str]) -> dict[str, Any]:
    """Settings that run just these methods."""
    return {"compare.meta": meta, "compare.baselines": baselines, "compare.external": [], "compare.shots": shots}


_DR, _BOTH = _only([5], ["dr"], ["dr"]), _only([5], ["dr", "cs"], ["dr", "cs"])


def _table_5(_: Params) -> list[Arm]:
    one_of_two = "4.14 ± 1.30 or 4.32 ± 1.52"  # which of its Models 2 and 3 has which part is unchecked
    arms = [
        ("from scratch, squared error alone", False, "mse", "5.26 ± 1.46"),
        ("pre-trained, squared error alone", None, "mse", one_of_two),
        ("from scratch, with contrast", False, None, one_of_two),
        ("pre-trained, with contrast", None, None, "1.1 ± 0.47"),
    ]
    return [
        Arm(label, _DR | {"meta_train.dr.pretrained": start, "network.dr.loss": loss}, {"dr": figure})
        for label, start, loss, figure in arms
    ]


def _table_10(_: Params) -> list[Arm]:
    arms = [("MAML", "fixed", "1.1 ± 0.47", "10.85 ± 1.39"), ("Meta-SGD", "meta_sgd", "1.74 ± 0.74", "12.5 ± 1.35")]
    return [
        Arm(label, _BOTH | {f"meta_train.{m}.step_size": kind for m in ("dr", "cs")}, {"dr": dr, "cs": cs})
        for label, kind, dr, cs in arms
    ]


def _table_11(_: Params) -> list[Arm]:
    return [Arm("", _only([1, 5], [], ["cs", "resnet18", "resnet50"]))]


def _figure_5a(_: Params) -> list[Arm]:
    return [Arm("", {"compare.shots": [1, 3, 5, 7], "compare.external": []})]


def _figure_5b(_: Params) -> list[Arm]:
    return [
        Arm(
            f"{ways} × {15 // ways}",
            {"episode.attack_ways": ways - 1, "compare.shots": [15 // ways], "compare.external": []},
        )
        for ways in (3, 5, 15)
    ]


def _scaled(key: str, *factors: float) -> Callable[[Params], list[Arm]]:
    def arms(params: Params) -> list[Arm]:
        now = {f"meta_train.{m}.{key}": getattr(params.meta_train[m], key) for m in ("dr", "cs")}
        return [
            Arm(
                f"{factor:.0%} of the {key}",
                _BOTH | {name: max(1, round(value * factor)) for name, value in now.items()},
            )
            for factor in factors
        ]

    return arms


ABLATIONS = {
    "table-5": Ablation("Pre-training and the contrastive depth loss", _table_5),
    "table-10": Ablation("MAML and Meta-SGD", _table_10),
    "table-11": Ablation("Deeper baselines", _table_11, baselines=True),
    "figure-5a": Ablation("Shots", _figure_5a, baselines=True, axis="shots"),
    "figure-5b": Ablation("Ways, with 15 support pictures", _figure_5b, baselines=True, axis="ways"),
    "figure-6": Ablation("Queries per way in training", _scaled("queries", 1 / 3, 2 / 3, 1, 4 / 3), axis="queries"),
    "figure-7": Ablation("Training tasks", _scaled("tasks", 0.25, 0.5, 0.75, 1), axis="tasks"),
}
