from dataclasses import replace

from metafas.data.copies import copies
from tests.planted import planted_pool


def test_copies_count_across_the_split_or_the_labels_but_not_within_a_way():
    pool = planted_pool()
    digests, tested = list(range(len(pool.pictures))), pool.of("test")[0].crop
    digests[2], digests[tested], digests[49] = 0, 4, 6
    assert list(copies(replace(pool, digests=digests))) == [
        "train/either//2.avi (live, train) with test/support//0.avi (live, test)",
        "train/either//3.avi (live, train) with train/either/print/0.avi (attack, train)",
    ]
