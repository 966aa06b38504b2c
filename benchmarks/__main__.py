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
    "score": "files.scoring",
    "serve": "serving.serving",
    "repro": "files.idling",
}
ON_REQUEST = {"meta_memory": "learning.meta_memory"}
HEADER = ("name", "work", "ours", "memory", "peer", "speedup", "memory ratio", "compiling")


def cells(row: Row) -> tuple[object, ...]:
    ratios = (row[key] and f"{row[key]:.2f}" for key in ("speedup", "memory_ratio"))
    waited = row["first_seconds"] - row["seconds"]  # only compiling makes a first round so much longer
    ours = f"{row['seconds']:.3g} s", f"{row['bytes'] / 1e9:.2f} GB"
    return row["name"], row["work"], *ours, row["peer"], *ratios, f"{waited:.0f} s" if waited > 10 else None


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
                print(*filter(None, cells(row)), sep=" | ", file=sys.stderr)
                rows.append(row)
                OUT.write_text(json.dumps(rows, indent=2))
    print(columns(HEADER, list(map(cells, rows))))


if __name__ == "__main__":
    main(sys.argv[1:])
