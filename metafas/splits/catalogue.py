"""The benchmarks, by name."""

from metafas.errors import InputError
from metafas.splits import default, demo, minicross, minioulu, minisurf, ocim, siw
from metafas.splits.benchmark import Benchmark

# These are run at the paper's size.
PUBLIC = {
    **minioulu.PROTOCOLS,
    **minicross.PROTOCOLS,
    "minisurf": minisurf.BENCHMARK,
    **siw.PROTOCOLS,
    "ocim": ocim.BENCHMARK,
}
BENCHMARKS = {"default": Benchmark(default.folds), "demo": demo.BENCHMARK, **PUBLIC}


def check_benchmark(name: str, where: str) -> None:
    if name not in BENCHMARKS:
        raise InputError(f"{where}: there is no benchmark named {name!r}; choose from {', '.join(BENCHMARKS)}")
