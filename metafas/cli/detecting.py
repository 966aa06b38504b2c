"""The commands that make and use a detector."""

import json
import sys
from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import Annotated, Any

import typer

import metafas
from metafas.cli import text

DetectorOption = Annotated[
    str | None,
    typer.Option(
        "--detector", metavar="DETECTOR", help="A detector's file, its export, or `fast`. Default: the starter."
    ),
]
DetectorArgument = Annotated[str, typer.Argument(metavar="DETECTOR", help="A detector's file, `starter` or `fast`.")]
Labelled = Annotated[str, typer.Argument(metavar="FOLDER", help="With live/ and attack/, or a manifest.")]
Out = Annotated[str, typer.Option(metavar="DETECTOR", help="The file to write.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the file if it exists.")]
Guard = Annotated[
    str | None, typer.Option(metavar="FOLDER", help="Labelled files, to look for harm and meet a target.")
]
MaxApcer = Annotated[float | None, typer.Option(metavar="PERCENT", help="Accept at most so many attacks.")]
MaxBpcer = Annotated[float | None, typer.Option(metavar="PERCENT", help="Or reject at most so many live faces.")]
DefaultThreshold = Annotated[bool, typer.Option("--default-threshold", help="Drop the target that a lesson set.")]
COLUMNS = ("path", "verdict", "score", "faces", "x", "y", "width", "height", "reason", "face_verdicts")
JUDGE = ("detector", "threshold")


class Table(StrEnum):
    TEXT = "text"
    CSV = "csv"
    JSON = "json"


def score_command(
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Pictures, videos and folders.")],
    detector: DetectorOption = None,
    style: Annotated[Table, typer.Option("--format")] = Table.TEXT,
    box: Annotated[str | None, typer.Option(metavar="X,Y,W,H", help="Score only the face in this box.")] = None,
    pictures: Annotated[str | None, typer.Option(metavar="DIR", help="Draw each verdict into this new folder.")] = None,
    exit_zero: Annotated[bool, typer.Option("--exit-zero", help="Exit with 0 whatever the verdicts are.")] = False,
) -> None:
    """Print a verdict for each file: live, attack, retake, no_face or unreadable. Only live lets a person in.

    The exit status is 0 if every file is live, 1 if any is not, and 2 on an error.
    """
    area = None if box is None else metafas.Box.parse(box)
    results = metafas.load(detector).score_all(paths, box=area, pictures=pictures)
    _print_results((result.as_dict() for result in results), [*COLUMNS, *JUDGE], style)
    if not results.live and not exit_zero:
        raise typer.Exit(1)


def _print_results(records: Iterable[dict[str, Any]], columns: Sequence[str], style: Table) -> None:
    from metafas.runtime.tables import write_csv

    def row(record: dict[str, Any]) -> list[object]:
        faces = [face["verdict"] for face in record["face_results"]]
        cells = record | {"face_verdicts": " ".join(faces) if len(faces) > 1 else None}
        if style is Table.TEXT:
            cells |= {name: f"{cells[name]:.3f}" for name in ("score", "threshold") if cells[name] is not None}
        return [cells[name] for name in columns]

    if style is Table.JSON:
        print(json.dumps(list(records), indent=2))
    elif style is Table.CSV:
        write_csv(sys.stdout, columns, map(row, records))
    else:
        print(text.columns(columns, list(map(row, records))))
    sys.stdout.flush()


def suggest_command(
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Unlabelled pictures, videos and folders.")],
    detector: DetectorOption = None,
    count: Annotated[int, typer.Option(min=1, metavar="N", help="At most so many.")] = 10,
    style: Annotated[Table, typer.Option("--format")] = Table.TEXT,
) -> None:
    """List the files that are most worth labelling: doubtful or new to the detector, and unlike each other."""
    suggestions = metafas.suggest(paths, detector=detector, count=count)
    _print_results((each.as_dict() for each in suggestions), [*COLUMNS[:3], "why", *JUDGE], style)


def adapt_command(
    out: Out,
    attack: Annotated[
        list[str] | None, typer.Option(metavar="PATH", help="Examples of an attack; a file or a folder. Repeats.")
    ] = None,
    live: Annotated[list[str] | None, typer.Option(metavar="PATH", help="Examples of live faces. Repeats.")] = None,
    start: Annotated[
        str | None,
        typer.Option(
            "--from", metavar="MODEL", help="A detector, `fast`, or a meta-learner's folder. Default: the starter."
        ),
    ] = None,
    guard: Guard = None,
    max_apcer: MaxApcer = None,
    max_bpcer: MaxBpcer = None,
    default_threshold: DefaultThreshold = False,
    force: Annotated[bool, typer.Option("--force", help="Learn examples whose labels look mistaken.")] = False,
    overwrite: Overwrite = False,
) -> None:
    """Learn from a few examples of an attack, of live faces or of both, and write a detector."""
    made = metafas.adapt(
        attack=attack or [],
        live=live or [],
        out=out,
        start=start,
        guard=guard,
        overwrite=overwrite,
        max_apcer=max_apcer,
        max_bpcer=max_bpcer,
        default_threshold=default_threshold,
        force=force,
    )
    print(f"Wrote {out}", file=sys.stderr)
    print(text.lesson(made.provenance, made.operating_point))


def withdraw_command(
    detector: Annotated[str, typer.Argument(metavar="DETECTOR")],
    out: Out,
    lesson: Annotated[
        list[int] | None, typer.Option(metavar="N", help="A lesson, by the number that `adapt` printed. Repeats.")
    ] = None,
    example: Annotated[
        list[str] | None, typer.Option(metavar="PATH", help="A file or folder that was taught. Repeats.")
    ] = None,
    guard: Guard = None,
    max_apcer: MaxApcer = None,
    max_bpcer: MaxBpcer = None,
    default_threshold: DefaultThreshold = False,
    overwrite: Overwrite = False,
) -> None:
    """Write a detector that never had these lessons or examples, and keeps nothing of them."""
    made = metafas.withdraw(
        detector,
        lessons=lesson or [],
        examples=example or [],
        out=out,
        overwrite=overwrite,
        guard=guard,
        max_apcer=max_apcer,
        max_bpcer=max_bpcer,
        default_threshold=default_threshold,
    )
    print(f"Wrote {out}", file=sys.stderr)
    print(f"Operating point: {made.operating_point}.\n{text.withdrawal(made.provenance)}")


def calibrate_command(
    detector: DetectorArgument,
    folder: Labelled,
    out: Out,
    max_apcer: MaxApcer = None,
    max_bpcer: MaxBpcer = None,
    overwrite: Overwrite = False,
) -> None:
    """Set the threshold for a target on your own labelled files, and write a detector."""
    made = metafas.calibrate(detector, folder, max_apcer=max_apcer, max_bpcer=max_bpcer, out=out, overwrite=overwrite)
    print(f"Wrote {out}", file=sys.stderr)
    print(f"Detector {made.digest} has the threshold {made.threshold:.4g}.\nOperating point: {made.operating_point}.")


def check_command(
    folder: Labelled,
    detector: Annotated[
        list[str] | None,
        typer.Option("--detector", metavar="DETECTOR", help="As for `score`. Repeat it to compare several."),
    ] = None,
    style: Annotated[text.Format, typer.Option("--format")] = text.Format.TEXT,
) -> None:
    """Measure a detector on labelled files, or compare several."""
    if detector and len(detector) > 1:
        result = metafas.compare(folder, detector)
        told = text.compared(result, detector)
    else:
        result = metafas.check(folder, detector=detector[0] if detector else None)
        told = text.checked(result)
    print(json.dumps(result, indent=2) if style is text.Format.JSON else told)


def info_command(
    detector: DetectorArgument = "starter",
    style: Annotated[text.Format, typer.Option("--format")] = text.Format.TEXT,
) -> None:
    """Describe a detector, with its lessons."""
    facts = metafas.info(detector)
    print(json.dumps(facts, indent=2) if style is text.Format.JSON else text.described(facts))


def serve_command(
    detector: DetectorOption = None,
    host: Annotated[str, typer.Option(metavar="H", help="Any other than loopback needs METAFAS_TOKEN.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any that is free.")] = 8000,
    teach: Annotated[bool, typer.Option("--teach", help="Let the page teach a new detector. Loopback only.")] = False,
    workers: Annotated[int | None, typer.Option(min=1, metavar="N", help="Default: one for each core.")] = None,
    queue: Annotated[int, typer.Option(min=0, metavar="N", help="Uploads that may wait for a worker.")] = 32,
    max_megabytes: Annotated[float, typer.Option(metavar="MB", help="Of an upload.")] = 20,
    max_megapixels: Annotated[float, typer.Option(metavar="MP", help="Of a picture.")] = 52,
) -> None:
    """Serve a detector over HTTP, with a page to try it. A new file in the detector's place is taken up."""
    metafas.serve(
        detector,
        host=host,
        port=port,
        teach=teach,
        workers=workers,
        queue=queue,
        max_megabytes=max_megabytes,
        max_megapixels=max_megapixels,
    )


def export_command(
    detector: DetectorArgument,
    out: Annotated[str, typer.Argument(metavar="OUT.onnx")],
    overwrite: Overwrite = False,
) -> None:
    """Write a detector as one ONNX file, with its preprocessing and threshold."""
    metafas.export(detector, out, overwrite=overwrite)
    print(f"Wrote {out}", file=sys.stderr)


def simulate_command(
    source: Annotated[str, typer.Argument(metavar="SOURCE", help="A labelled folder; a live/ in it is enough.")],
    out: Annotated[str, typer.Argument(metavar="OUT", help="A new folder.")],
    sessions: Annotated[int, typer.Option(min=20, max=99_999, help="Of eight pictures each.")] = 1000,
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Make a dataset of simulated cameras, screens and prints, such as the starter learned from."""
    metafas.simulate(source, out, sessions, seed)
