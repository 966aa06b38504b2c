"""How much disk a stage's pod asks for, by what dvc.lock says of the last run."""

import math
from collections.abc import Mapping

from pipelines.bucket import Entry
from pipelines.graph import Graph, Stage

GIBIBYTE = 2**30
SPARE = 2 * GIBIBYTE  # for the code, a backbone and logs
UNKNOWN = "20Gi"


def disk_for(graph: Graph, stage: Stage, lock: Mapping[str, Entry]) -> str:
    """Its inputs, and its outputs twice, since its work folder holds them too. A quarter more allows for growth."""
    sizes = [_size(each, lock) for each in (stage, stage, *(graph[name] for name in stage.after))]
    if None in sizes:
        return UNKNOWN
    return f"{math.ceil((SPARE + 1.25 * sum(filter(None, sizes))) / GIBIBYTE)}Gi"


def _size(stage: Stage, lock: Mapping[str, Entry]) -> int | None:
    """A cell of a matrix that has not run is taken to be as large as the largest that has."""
    matrix = stage.name.partition("@")[0]
    entries = [lock[stage.name]] if stage.name in lock else [lock[n] for n in lock if n.partition("@")[0] == matrix]
    return max((sum(out.get("size", 0) for out in entry.get("outs", [])) for entry in entries), default=None)
