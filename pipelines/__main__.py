"""The commands of `python -m pipelines`."""

import json
import sys
from enum import StrEnum
from typing import Annotated

import typer

from metafas.errors import InputError, needing, plain_errors
from metafas.runtime.progress import say

with plain_errors(), needing("cluster"):
    import yaml
    from botocore.exceptions import BotoCoreError
    from dvc.exceptions import DvcException

    from metafas.cli.text import columns
    from pipelines.bucket import Bucket
    from pipelines.cluster import this_cluster
    from pipelines.graph import Graph
    from pipelines.plan import plan
    from pipelines.submit import Submitted, engine_named, prepare, start

app = typer.Typer(
    help="Run this project's dvc.yaml on Kubernetes.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


class Engine(StrEnum):
    KUBERNETES = "kubernetes"
    ARGO = "argo"
    KFP = "kfp"


RunName = Annotated[str | None, typer.Argument(metavar="[RUN]", help="Default: the last from this project.")]


@app.command("compile")
def compile_graph(
    engine: Engine = Engine.KUBERNETES,
    upload: Annotated[
        bool, typer.Option("--upload", help="Also upload the code, so that the result can be run.")
    ] = False,
) -> None:
    """Print the graph as Jobs, an Argo Workflow or a Kubeflow pipeline."""
    graph = Graph()
    submission = prepare(graph, this_cluster(), Bucket(graph.repo) if upload else None)
    # PyYAML writes version 1.1, which Kubernetes reads, and so quotes words such as `on`. JSON drops shared objects.
    yaml.safe_dump_all(json.loads(json.dumps(engine_named(engine).definition(submission))), sys.stdout, sort_keys=False)
    if not upload:
        say("This is for reading. To run it, add --upload, or use `submit`.")


@app.command()
def submit(
    engine: Engine = Engine.KUBERNETES,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what would run.")] = False,
    detach: Annotated[bool, typer.Option("--detach", help="Start the run and do not wait.")] = False,
) -> None:
    """Run what has changed, and bring back dvc.lock, the metrics and the report."""
    graph, cluster = Graph(), this_cluster()
    prepare(graph, cluster, None)  # every check, before anything is uploaded
    bucket = Bucket(graph.repo)
    print(columns(("stage", "plan"), list(plan(graph, bucket, share=not dry_run).items())), flush=True)
    if not dry_run:
        name = start(graph, cluster, bucket, engine)
        say(f"Started {name}. It goes on without this command; `python -m pipelines attach {name}` follows it.")
        if not detach:
            attach(name)


@app.command()
def attach(run: RunName = None) -> None:
    """Follow a run again, and bring back its results."""
    submitted = Submitted(this_cluster(), Bucket(Graph().repo), run)
    submitted.follow()
    for page in submitted.bring_back():
        print(f"Report: {page}")
    say("dvc.lock is up to date. `dvc metrics show` prints the results, and `dvc pull` fetches all the data.")


@app.command()
def stop(run: RunName = None) -> None:
    """End a run. Its finished stages are kept."""
    Submitted(this_cluster(), Bucket(Graph().repo), run).stop()


if __name__ == "__main__":
    with plain_errors():
        try:
            app(prog_name="python -m pipelines")
        except DvcException as error:
            raise InputError(" ".join(map(str, filter(None, [error, error.__cause__])))) from None
        except (BotoCoreError, PermissionError) as error:
            raise InputError(f"{error}. `metafas bucket` checks the bucket and the keys") from None
