"""What a container runs, in a fresh snapshot of the project. infra/start.py calls it."""

import argparse
import json
import math
import sys
from pathlib import Path

from dvc.exceptions import DvcException

from metafas.errors import InputError
from metafas.settings.machine import MACHINE_FILE
from pipelines.artefacts import write_artefacts
from pipelines.bucket import Bucket
from pipelines.graph import Graph
from pipelines.pod import FAILED, StageError, do_part, finish_stage
from pipelines.run import Run


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run")
    parser.add_argument("job", choices=["stage", "drive"])
    parser.add_argument("name", help="the stage's slug, or the driver's namespace")
    parser.add_argument("--or-run", help="the run's name if the first is empty")
    parser.add_argument("--cpu", type=float, default=1)
    parser.add_argument("--part", help="do only this share of the files, such as 2/8")
    parser.add_argument("--artefacts", type=Path, nargs=3, metavar=("METRICS", "PAGE", "OUTPUT"))
    options = parser.parse_args()
    # A container sees all of its node's cores, and should use those that it asked for.
    machine = Path(MACHINE_FILE)
    machine.write_text(json.dumps(json.loads(machine.read_text()) | {"workers": math.ceil(options.cpu)}))
    graph = Graph()
    run = Run(Bucket(graph.repo), options.run or options.or_run)
    name = next((stage.name for stage in graph.stages.values() if stage.slug == options.name), "the driver")
    try:
        if options.job == "drive":
            from pipelines.driver import drive  # stages start without the Kubernetes client

            return 0 if drive(graph, run, options.name) else FAILED
        if options.part:
            do_part(run, graph[name], options.part)
            return 0
        done = finish_stage(run, graph[name])
        if options.artefacts:
            write_artefacts(graph, graph[name], done.entry, run.bucket, *options.artefacts)
    except (InputError, DvcException, StageError) as error:
        run.fail(name, str(error))
        print(f"error: {str(error).splitlines()[-1]}", file=sys.stderr)
        return 1 if isinstance(error, StageError) and error.killed else FAILED
    return 0


if __name__ == "__main__":
    sys.exit(main())
