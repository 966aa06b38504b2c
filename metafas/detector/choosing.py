"""The `detector` stage: of all that was trained, choose on validation the one to deploy, and write it."""

import shutil
from collections import Counter
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import NamedTuple

from metafas.detector import stored
from metafas.detector.crop_model import STARTERS
from metafas.detector.exporting import as_onnx
from metafas.detector.from_pipeline import from_pipeline
from metafas.evaluation.deployed import errors_of, is_wrong, read_file_scores
from metafas.evaluation.rows import is_starter, meta_name, network_name
from metafas.measures.intervals import Count
from metafas.records.results import BEST, BEST_ONNX, FileScore
from metafas.records.split import TRAIN, load_split
from metafas.runtime.metadata import write_metadata
from metafas.runtime.outputs import output
from metafas.runtime.progress import say
from metafas.settings.params import Params

FEWEST_NEW_DOMAINS = 3  # in validation, to trust a network that owes nothing to the starter


class Candidate(NamedTuple):
    title: str
    method: str
    cell: Path
    is_starter: bool
    validation: list[FileScore]


def write_best(params: Params, folder: Path) -> None:
    """The first fold's validation files decide, with its strangers. Each candidate scores them with no examples."""
    ranked = sorted(_candidates(params), key=lambda candidate: errors_of(candidate.validation).error)
    if not ranked:
        write_metadata(folder, "choice", chosen=None, starter=None, candidates=[])
        return
    starter = next((candidate for candidate in ranked if candidate.is_starter), None)
    doubts = {each.cell: _doubt(each, starter, params) for each in ranked if starter and each != starter}
    best = next(candidate for candidate in ranked if not doubts.get(candidate.cell))
    if best.is_starter:
        shutil.copyfile(STARTERS[str(params.network[best.method].start)], folder / BEST)
    else:
        (folder / BEST).write_bytes(stored.as_bytes(from_pipeline(best.cell)))
    try:
        (folder / BEST_ONNX).write_bytes(as_onnx(stored.read(folder / BEST)))
    except RuntimeError as error:  # a network that is not ours may use what ONNX lacks
        say(f"{best.title} cannot be written as ONNX: {str(error).splitlines()[0]}")
    candidates = [{"title": c.title, "cell": c.cell.as_posix(), "doubt": doubts.get(c.cell) or ""} for c in ranked]
    write_metadata(
        folder, "choice", chosen=ranked.index(best), starter=starter and ranked.index(starter), candidates=candidates
    )
    say(f"{best.title} is the best detector on validation.")


def _candidates(params: Params) -> Iterator[Candidate]:
    """In the order in which ties are settled. A baseline is the same for any number of shots."""
    compare, shots = params.compare, sorted(params.compare.shots, reverse=True)
    runs = [("meta", method, each, f"{meta_name(method)}, {each}-shot") for method in compare.meta for each in shots]
    runs += [("baseline", method, shots[0], network_name(method, params)) for method in compare.baselines]
    for (stage, method, count, title), seed in product(runs, compare.seeds):
        untouched = stage == "baseline" and is_starter(method, params)
        if seed == compare.seeds[0] or not untouched:
            cell = output(f"evaluate/{stage}", method, shots=count, fold=compare.folds[0], seed=seed)
            seeded = title if untouched or len(compare.seeds) == 1 else f"{title}, seed {seed}"
            yield Candidate(seeded, method, cell, untouched, read_file_scores(cell).validation)


def _doubt(candidate: Candidate, starter: Candidate, params: Params) -> str | None:
    """Why it may not replace the starter, which is known to carry over to other cameras and people."""
    if errors_of(candidate.validation).error >= errors_of(starter.validation).error:
        return "It is no better than the starter."
    # Frames of one recording go wrong together, so it is recordings that are counted, by a sign test.
    gains = Counter(file.group for file in starter.validation if is_wrong(file))
    gains.subtract(file.group for file in candidate.validation if is_wrong(file))
    better, worse = sum(gain > 0 for gain in gains.values()), sum(gain < 0 for gain in gains.values())
    if Count(worse, better + worse).upper() >= 50:
        return f"It beats the starter on {better} recordings and loses on {worse}, which may be chance."
    if params.network[candidate.method].start:  # training has held it to the starter's guard set
        return None
    training = {
        file.domain for file in load_split(output("split")) if (file.fold, file.set) == (params.compare.folds[0], TRAIN)
    }
    if len({file.domain for file in candidate.validation} - training) < FEWEST_NEW_DOMAINS:
        return f"Validation has fewer than {FEWEST_NEW_DOMAINS} new domains, so it may fail on other cameras."
    return None
