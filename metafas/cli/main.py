"""The commands. Each imports what it needs when it runs, so that `--help` is quick."""

import io
import json
import shlex
import shutil
import sys
import sysconfig
from pathlib import Path
from typing import Annotated

import typer

import metafas
from metafas.cli import detecting, text
from metafas.cli.text import Format
from metafas.errors import InputError, plain_errors
from metafas.runtime.program import reduce_garbage_collection

app = typer.Typer(
    help="Few-shot face anti-spoofing.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


app.command("score")(detecting.score_command)
app.command("adapt")(detecting.adapt_command)
app.command("withdraw")(detecting.withdraw_command)
app.command("check")(detecting.check_command)
app.command("calibrate")(detecting.calibrate_command)
app.command("info")(detecting.info_command)
app.command("suggest")(detecting.suggest_command)
app.command("serve")(detecting.serve_command)
app.command("export")(detecting.export_command)
app.command("simulate")(detecting.simulate_command)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"metafas {metafas.__version__}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version and exit.")
    ] = False,
) -> None:
    pass


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    dataset: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=ROOT", help="A dataset, as named in `index`, and where it is. Default: the demo."),
    ] = None,
    benchmark: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="default, cross-source or train-dev-test; or, with the paper's settings, "
            "minioulu-1 to -3, minicross-1, -2, minisurf, siw-1 to -3 or ocim.",
        ),
    ] = None,
    update: Annotated[
        bool, typer.Option("--update", help="Bring the project in DIR up to this version instead.")
    ] = False,
) -> None:
    """Start a DVC project, ready for `dvc repro`."""
    if update:
        if dataset or benchmark:
            raise InputError("--update cannot be combined with --dataset or --benchmark; edit params.yaml instead")
        metafas.update(folder)
        print("Updated. `git diff` shows what changed.", file=sys.stderr)
        return
    roots: dict[str, str] = {}
    for pair in dataset or []:
        name, _, root = pair.partition("=")
        if not root:
            raise InputError(f"--dataset takes NAME=ROOT, such as folder=my/pictures, and not {pair!r}")
        if name in roots:
            raise InputError(f"--dataset names {name} twice; give one root, with a subfolder for each domain")
        roots[name] = root
    project = metafas.init(folder, roots, benchmark)
    steps = [f"cd {shlex.quote(str(folder))}", "dvc repro"]
    if roots:
        steps.insert(1, "metafas estimate")
    # Stages run whichever `python` is on the PATH.
    scripts, python = Path(sysconfig.get_path("scripts")), shutil.which("python")
    if (scripts / "activate").exists() and not (python and Path(python).parent.samefile(scripts)):
        steps.insert(0, f"source {shlex.quote(str(scripts / 'activate'))}")
    print(f"Made {project}. Next:", *steps, sep="\n  ", file=sys.stderr)


@app.command()
def index(
    dataset: Annotated[
        str,
        typer.Argument(
            help="folder, oulu-npu, siw, casia-fasd, replay-attack, msu-mfsd, msu-ussa, 3dmad, casia-surf, "
            "nuaa, celeba-spoof or lcc-fasd."
        ),
    ],
    root: Annotated[str, typer.Argument(help="The dataset's folder, or a manifest.")],
) -> None:
    """Print a dataset's files and labels as CSV. Reads names, not media."""
    from metafas.records.index import Entry
    from metafas.runtime.tables import write_csv

    columns = Entry._fields.index("dataset")
    entries = metafas.index(dataset, root)
    write_csv(sys.stdout, Entry._fields[:columns], (entry[:columns] for entry in entries))


@app.command()
def metrics(
    scores: Annotated[str, typer.Argument(metavar="SCORES.csv", help="With the columns label, attack_type, score.")],
    threshold: Annotated[float | None, typer.Option(metavar="T", help="Scores of at least this are live.")] = None,
    dev: Annotated[str | None, typer.Option(metavar="DEV.csv", help="Use this file's equal-error threshold.")] = None,
    style: Annotated[Format, typer.Option("--format")] = Format.TEXT,
) -> None:
    """Print APCER, BPCER, ACER and HTER, in percent."""
    result = metafas.metrics(scores, threshold=threshold, dev=dev)
    print(json.dumps(result, indent=2) if style is Format.JSON else text.error_rates(result))


@app.command()
def bucket(
    url: Annotated[
        str | None, typer.Argument(metavar="[s3://BUCKET/PREFIX]", help="Default: check the present one.")
    ] = None,
    endpoint: Annotated[str | None, typer.Option(metavar="URL", help="The server, if it is not Amazon's.")] = None,
    region: Annotated[str | None, typer.Option(metavar="NAME")] = None,
) -> None:
    """Check an S3-compatible bucket, and keep this project's derived data in it."""
    print(f"{metafas.use_bucket(url, endpoint, region)} can be read and written.")
    if url:
        print(
            "Commit .dvc/config. `dvc push` uploads crops, which are biometric data, but no raw files.", file=sys.stderr
        )


@app.command()
def purge(
    yes: Annotated[bool, typer.Option("--yes", help="Delete without asking.")] = False,
    bucket: Annotated[bool, typer.Option("--bucket", help="Purge the bucket even without the raw data here.")] = False,
) -> None:
    """Show the derived data that no current result uses, here and in the bucket, and delete it if you agree."""
    if not (found := metafas.purge(bucket=bucket)):
        print("There is nothing to delete.")
        return
    rows = [(place, holds, f"{files:,}", text.size(size)) for place, holds, files, size in found]
    print(text.columns(("place", "holds", "files", "size"), rows), flush=True)
    print(
        "Earlier commits, other branches and experiments lose their data too, and so does any other project that "
        "shares this cache or this place in the bucket. No run may be going on.",
        file=sys.stderr,
    )
    if not yes and not (sys.stdin.isatty() and typer.confirm("Delete it?", err=True)):
        raise InputError("nothing was deleted; to delete it, add --yes")
    metafas.purge(delete=True, bucket=bucket)
    print("Deleted.", file=sys.stderr)


@app.command()
def estimate() -> None:
    """Print how many pictures, how much disk and about how long this project's whole run takes on this machine."""
    needs = metafas.estimate()
    total = ("total", None, sum(need.bytes for need in needs), sum(need.seconds for need in needs))
    rows = [
        (stage, count and f"{count:,}", text.size(size), text.duration(time))
        for stage, count, size, time in [*needs, total]
    ]
    print(text.columns(("stage", "pictures", "disk", "time"), rows))


@app.command()
def ablate(
    name: Annotated[
        str, typer.Argument(help="table-5, table-10, table-11, figure-5a, figure-5b, figure-6 or figure-7.")
    ],
) -> None:
    """Run one of the paper's ablations on this project as DVC experiments, and print its table."""
    rows = metafas.ablate(name)
    print(text.columns(rows[0]._fields, rows))


def main() -> None:
    reduce_garbage_collection()
    if isinstance(sys.stdout, io.TextIOWrapper):  # so that any file's name can be printed, in any locale
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    with plain_errors():
        app()
