"""Print the table and write build/bench.json. Names, if given, choose the rows."""

import json
import sys
import tempfile
from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path

from benchmarks.race import Row
from metafas.cli.text import columns

OUT = Path("build/bench.json")
# Each is imported only if it is chosen, so the learning rows run on a machine that has little besides torch.
GROUPS = {
    "meta_step_dr": "learning.meta_step_dr",
    "meta_step_cs": "learning.meta_step_cs",
    "evaluate": "learning.evaluation",
    "pretrain": "learning.pretraining",
    "prepare": "files.preparing",
    "features": "files.features",
    "score": "detectors.scoring",
    "teach": "detectors.teaching",
    "serve": "serving.serving",
    "repro": "files.idling",
}
ON_REQUEST = {
    "meta_memory": "learning.meta_memory",
    "compiled": "learning.compiled_peers",
    "score_1000": "detectors.scoring_many",
}
HEADER = ("name", "work", "ours", "memory", "peer", "its time", "speedup", "of single turns", "memory ratio")


def lines(row: Row) -> list[tuple[object, ...]]:
    """One for each peer, from the fastest."""
    spread = f"{row['seconds']:.3g} s ({min(row['turns']):.3g} to {max(row['turns']):.3g})"
    ours = row["name"], row["work"], spread, f"{row['bytes'] / 1e9:.2f} GB"
    peers: list[tuple[object, ...]] = [
        (
            peer["peer"],
            f"{peer['seconds']:.3g} s",
            f"{peer['speedup']:.2f}",
            f"{min(peer['speedups']):.2f} to {max(peer['speedups']):.2f}",
            peer["memory_ratio"] and f"{peer['memory_ratio']:.2f}",
        )
        for peer in row["peers"]
    ]
    first, *others = peers or [(None,) * 5]
    return [(*ours, *first), *((None,) * len(ours) + peer for peer in others)]


def main(names: list[str]) -> None:
    if unknown := set(names) - set(known := GROUPS | ON_REQUEST):
        sys.exit(f"error: there is no benchmark {min(unknown)}; choose from {', '.join(known)}")
    rows: list[Row] = []
    OUT.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        for name in names or GROUPS:
            module, function = known[name].split(".")
            group: Callable[[Path], Iterator[Row]] = getattr(import_module(f"benchmarks.{module}"), function)
            for row in group(Path(folder)):
                for line in lines(row):
                    print(*filter(None, line), sep=" | ", file=sys.stderr)
                rows.append(row)
                OUT.write_text(json.dumps(rows, indent=2))
    print(columns(HEADER, [line for row in rows for line in lines(row)]))


if __name__ == "__main__":
    main(sys.argv[1:])
