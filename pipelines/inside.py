"""What a container runs, in a fresh snapshot of the project. infra/start.py calls it."""

import argparse
import json
import math
import sys
from pathlib import Path

from botocore.exceptions import BotoCoreError
from dvc.exceptions import DvcException

from metafas.errors import InputError
from metafas.settings.machine import MACHINE_FILE
from pipelines.artefacts import write_artefacts
from pipelines.bucket import Bucket
from pipelines.graph import Graph
from pipelines.pod import FAILED, StageError, do_part, finish_stage
from pipelines.run import Run
from pipelines.tasks import PART, slug_of


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run")
    parser.add_argument("task", help="a stage's slug, with the number of a part if it does one")
    parser.add_argument("--drive", metavar="NAMESPACE", help="release the Jobs there, and do no stage")
    parser.add_argument("--cpu", type=float, default=1)
    parser.add_argument("--gpu", type=int, default=0)
    parser.add_argument("--parts", type=int, default=1)
    parser.add_argument("--kubeflow", metavar="JSON", help="its executor's input, which says where artefacts go")
    parser.add_argument("--artefacts", type=Path, nargs=2, metavar=("METRICS", "PAGE"))
    options = parser.parse_args()
    # A container sees all of its node's cores, and should use those that it asked for. If it asked for a GPU and
    # cannot use one, it must fail, and not train on the processor.
    machine, asked = Path(MACHINE_FILE), {"workers": math.ceil(options.cpu), "device": "cuda" if options.gpu else "cpu"}
    machine.write_text(json.dumps(json.loads(machine.read_text()) | asked))
    graph, slug = Graph(), slug_of(options.task)
    run = Run(Bucket(graph.repo), options.run)
    name = next((stage.name for stage in graph.stages.values() if stage.slug == slug), "the driver")
    try:
        if options.drive:
            from pipelines.driver import drive  # stages start without the Kubernetes client

            return 0 if drive(graph, run, options.drive) else FAILED
        if slug != options.task:
            do_part(run, graph[name], f"{options.task.rpartition(PART)[2]}/{options.parts}")
            return 0
        done = finish_stage(run, graph[name])
        if options.artefacts:
            metrics, page = options.artefacts
            output = Path(json.loads(options.kubeflow)["outputs"]["outputFile"])
            write_artefacts(graph, graph[name], done.entry, run.bucket, metrics, page, output)
    except (InputError, DvcException, StageError) as error:
        run.fail(name, str(error))
        print(f"error: {str(error).splitlines()[-1]}", file=sys.stderr)
        return 1 if isinstance(error, StageError) and error.killed else FAILED
    except (OSError, BotoCoreError) as error:  # the bucket may be back for the next try
        print(f"error: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
