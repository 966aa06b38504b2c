from dataclasses import replace

import numpy as np
import pytest

from metafas.episodes.checks import find_copies
from metafas.runtime.shards import shard_writer
from tests.planted import planted_data


@pytest.fixture
def found(tmp_path):
    """The copies, after `change` has had the digests, the thumbnails and the row of a test picture."""

    def find(change):
        data = planted_data()
        digests = list(range(len(data.pictures)))
        thumbnails = np.random.default_rng(0).integers(0, 250, (len(digests), 8, 8, 3), np.uint8)
        change(digests, thumbnails, data.of("test")[0].crop)
        with shard_writer(tmp_path, "thumbnails") as add:
            for thumbnail in thumbnails:
                add(thumbnail)
        return find_copies(replace(data, digests=digests), tmp_path)

    return find


def test_copies_count_across_the_split_or_the_labels_but_not_within_a_way(found):
    def change(digests, _, tested):
        digests[2], digests[tested], digests[49] = 0, 4, 6

    assert found(change).certain == [
        "train/either//2.avi (live, train) with test/support//0.avi (live, test)",
        "train/either//3.avi (live, train) with train/either/print/0.avi (attack, train)",
    ]


def test_a_mirror_image_is_a_copy_unless_the_picture_is_symmetric(found):
    def mirror(_, thumbnails, tested):
        thumbnails[tested] = thumbnails[4, :, ::-1] + 1

    def still_scene(_, thumbnails, tested):
        thumbnails[4, :, 4:] = thumbnails[4, :, 3::-1]
        thumbnails[tested] = thumbnails[4] + 1

    pair = "train/either//2.avi (live, train) with test/support//0.avi (live, test)"
    assert found(mirror) == ([f"{pair} in a mirror"], [])
    assert found(still_scene) == ([], [pair])
