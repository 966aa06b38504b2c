"""Settings of meta-training."""

from dataclasses import dataclass
from typing import Literal

from metafas.settings.section import Section, limited


@dataclass(frozen=True, kw_only=True)
class MetaTrainSettings(Section):
    tasks: int = limited(ge=1)
    batch: int = limited(ge=1)
    queries: int = limited(ge=1)
    inner_steps: int = limited(ge=1)
    inner_rate: float = limited(gt=0)
    outer_rate: float = limited(gt=0)
    validations: int = limited(4, ge=1)
    validation_tasks: int = limited(12, ge=1)
    weight_penalty: float = limited(0.0, ge=0)  # times the sum of the squared weights
    first_order: bool = False
    step_size: Literal["fixed", "meta_sgd", "aim"] = "fixed"
    mixed_shots: tuple[
        int, ...
    ] = ()  # each training task draws its shot count from these; with 0, it takes no inner step
    pretrained: bool | None = None  # by default, depth networks start pre-trained and classifiers do not

    def __post_init__(self) -> None:
        if min(self.mixed_shots, default=0) < 0 or max(self.mixed_shots, default=1) < 1:
            raise ValueError("mixed_shots must all be 0 or more, and not all 0")
