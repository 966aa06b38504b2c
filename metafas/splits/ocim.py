"""The field's cross-dataset test: learn from three of OULU-NPU, CASIA-FASD, Replay-Attack (Idiap) and MSU-MFSD."""

from metafas.records.split import ZERO_SHOT
from metafas.splits.benchmark import Benchmark, Declared, Plan, Selection

_TESTED = {"msu-mfsd": "MSU-MFSD", "casia-fasd": "CASIA-FASD", "replay-attack": "Replay-Attack", "oulu-npu": "OULU-NPU"}
_ALL = {name: Selection(name, "{dataset}/{camera}/{label}/{attack_type}") for name in _TESTED}
BENCHMARK = Benchmark(
    Declared(
        *(
            Plan(
                f"The test set is all of {title}. The last fifth of each other dataset's subjects is for validation.",
                train=[selection.but(share=(0, 0.8)) for name, selection in _ALL.items() if name != tested],
                validation_query=[selection.but(share=(0.8, 1)) for name, selection in _ALL.items() if name != tested],
                test_query=[_ALL[tested]],
            )
            for tested, title in _TESTED.items()
        )
    ),
    ZERO_SHOT,
)
