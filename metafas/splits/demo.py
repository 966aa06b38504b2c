"""The demo's benchmark: the test set has a new camera, a new printer and a new screen."""

from metafas.records.index import DEMO
from metafas.splits.benchmark import Benchmark, Declared, Plan, Selection

_ALL = Selection(DEMO, "{camera}/{session}/{label}/{instrument}")
BENCHMARK = Benchmark(
    Declared(
        Plan(
            "Validation has a simulated camera that training lacks. The test set has another, and its simulated "
            "printer and screen appear in neither. Every subject number is one of two portraits, so no set has "
            "people that the others lack.",
            train=[_ALL.but(subjects=range(1, 21))],
            validation_support=[_ALL.but(subjects=range(21, 23))],
            validation_query=[_ALL.but(subjects=range(23, 36))],
            test_support=[_ALL.but(subjects=range(36, 38))],
            test_query=[_ALL.but(subjects=range(38, 56))],
        )
    )
)
