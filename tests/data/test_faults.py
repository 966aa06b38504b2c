from dataclasses import replace

import pytest

from metafas.data.crops import Skip
from metafas.data.faults import copies, refuse_heavy_losses
from metafas.data.pool import Lost
from metafas.errors import InputError
from tests.planted import planted_pool

POOL = planted_pool()


def losing(videos):
    """So many of the 24 training videos of prints."""
    gone = list(dict.fromkeys(p.file for p in POOL.of("train") if p.file.way == "print"))[:videos]
    lost = [Lost(Skip("folder", file.path, "all", -1, "unreadable", ""), file) for file in gone]
    return replace(POOL, pictures=[picture for picture in POOL.pictures if picture.file not in gone], lost=lost)


def test_a_way_may_lose_one_file_or_the_stated_share_and_no_more():
    refuse_heavy_losses(losing(1), 0)
    refuse_heavy_losses(losing(6), 0.25)
    with pytest.raises(InputError, match=r"train set, 29% of the way print .* raise check\.most_lost from 0\.25"):
        refuse_heavy_losses(losing(7), 0.25)


def test_copies_count_across_the_split_or_the_labels_but_not_within_a_way():
    digests, tested = list(range(len(POOL.pictures))), POOL.of("test")[0].crop
    digests[2], digests[tested], digests[49] = 0, 4, 6
    assert list(copies(replace(POOL, digests=digests))) == [
        "train/either//2.avi (live, train) and test/support//0.avi (live, test) show the very same picture.",
        "train/either//3.avi (live, train) and train/either/print/0.avi (attack, train) show the very same picture.",
    ]
