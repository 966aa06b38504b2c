"""Ways that have lost too much to unreadable files and frames without a face."""

from collections import Counter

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
