"""What only the crops can show: ways that have lost too much, and copies of one picture in different files."""

from collections import Counter
from collections.abc import Iterator

from metafas.data.groups import grouped
from metafas.data.pool import Pool
from metafas.errors import InputError


def refuse_heavy_losses(pool: Pool, most_lost: float) -> None:
    """Each file counts by the share of its frames that it lost. One bad file never stops a run."""
    kept, lost = Counter(picture.file for picture in pool.pictures), Counter(file for _, file in pool.lost)
    for (name, way), files in grouped(kept + lost, lambda file: (file.set, file.way)).items():
        loss = sum(lost[file] / (lost[file] + kept[file]) for file in files)
        if loss > max(1, most_lost * len(files)):
            raise InputError(
                f"in the {name} set, {loss / len(files):.0%} of the way {way} is unreadable or has no face. See "
                f"outputs/crop/skipped.csv; mend those files, or raise check.most_lost from {most_lost:g}"
            )


def copies(pool: Pool) -> Iterator[str]:
    """A sentence for each pair of files with the same face pixels under both labels, or on two sides of the split."""
    told = set()
    for first, *others in grouped(pool.pictures, lambda picture: pool.digests[picture.crop]).values():
        one = first.file
        for two in (other.file for other in others if other.file[1:3] != one[1:3] or other.file.label != one.label):
            if (one, two) not in told:
                told.add((one, two))
                places = (f"{file.path} ({file.label}, {file.set})" for file in (one, two))
                yield " and ".join(places) + " show the very same picture."
