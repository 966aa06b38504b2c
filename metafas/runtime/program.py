"""How the command line and the stages start."""

import argparse
import atexit
import gc
import inspect
import sys
from collections.abc import Callable

from metafas.errors import plain_errors


def reduce_garbage_collection() -> None:
    """Searching all of torch's objects again and again while it loads, and as the program ends, would take a second."""
    gc.set_threshold(*gc.get_threshold()[:2], 200)
    atexit.register(gc.freeze)


def run_stage(stage: Callable[..., None]) -> None:
    """Each parameter of `stage` becomes an option, which a matrix in dvc.yaml fills in."""
    parser = argparse.ArgumentParser(description=sys.modules[stage.__module__].__doc__)
    for name, parameter in inspect.signature(stage).parameters.items():
        parser.add_argument(f"--{name}", type=parameter.annotation, required=True)
    with plain_errors():
        stage(**vars(parser.parse_args()))
