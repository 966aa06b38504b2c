"""Files as phones and programs save them give the pixels of a clean one, and bad ones a quick refusal."""

import os
import struct
import subprocess
import sys
import zlib
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from PIL import Image, ImageCms

from metafas.faces import recording
from metafas.faces.decode import read_frames
from metafas.faces.recording import UnreadableError


@pytest.fixture
def clean(portraits):
    return portraits[0][:256, 64:384]


def distance(file, pixels):
    ((_, read),) = read_frames(file, "first:1")
    assert (read.shape, read.dtype) == (pixels.shape, np.uint8)
    return np.abs(read.astype(int) - pixels).mean()


@pytest.mark.parametrize(
    ("name", "kind", "mode", "options", "tolerance"),
    [
        ("a.jpg", "jpeg", "RGB", {"progressive": True, "quality": 95}, 3),
        ("a.jpg", "jpeg", "CMYK", {"quality": 95}, 3),
        ("a.jpg", "jpeg", "RGB", {"icc_profile": b"broken", "quality": 95}, 3),
        ("a.png", "png", "P", {}, 16),
        ("a.png", "png", "RGBA", {}, 0),
        ("a.webp", "webp", "RGB", {"lossless": True}, 0),
        ("a.bmp", "bmp", "RGB", {}, 0),
        ("a.tif", "tiff", "RGB", {"compression": "tiff_lzw"}, 0),
        ("a.tif", "tiff", "CMYK", {}, 0),
        ("a.HEIC", "heif", "RGB", {"quality": 95}, 3),
        ("a.avif", "avif", "RGB", {"quality": 95, "speed": 10}, 3),
        ("A.JPEG", "png", "RGB", {}, 0),
        ("a.png", "heif", "RGB", {"quality": 95}, 3),
        ("a.mp4", "png", "RGB", {}, 0),
    ],
)
def test_each_kind_of_picture(tmp_path, clean, name, kind, mode, options, tolerance):
    Image.fromarray(clean).convert(mode).save(tmp_path / name, kind, **options)
    assert distance(tmp_path / name, clean) <= tolerance


@pytest.mark.parametrize("mode", ["L", "LA"])
def test_grey(tmp_path, clean, mode):
    Image.fromarray(clean[..., 1]).convert(mode).save(tmp_path / "a.png")
    assert distance(tmp_path / "a.png", clean[..., [1, 1, 1]]) == 0


@pytest.mark.parametrize("name", ["a.png", "a.tif"])
def test_sixteen_bit_colour_and_grey(tmp_path, clean, name):
    for stored, pixels in ((clean[..., ::-1], clean), (clean[..., 1], clean[..., [1, 1, 1]])):
        cv2.imwrite(tmp_path / name, stored.astype(np.uint16) * 257)
        assert distance(tmp_path / name, pixels) == 0


@pytest.mark.parametrize("kind", ["jpeg", "png", "webp", "tiff", "heif"])
def test_every_exif_orientation(tmp_path, clean, kind):
    clean = clean[80:144, 120:216]
    turned = [clean, clean[:, ::-1], clean[::-1, ::-1], clean[::-1]]
    for number, stored in enumerate(turned + [picture.swapaxes(0, 1) for picture in turned], 1):
        exif = Image.Exif()
        exif[274] = number
        Image.fromarray(stored).save(
            tmp_path / "a.jpg", kind, exif=exif.tobytes(), **{"quality": 90} if kind != "tiff" else {}
        )
        assert distance(tmp_path / "a.jpg", clean) < 5, number


def test_a_colour_profile_is_applied(tmp_path, clean):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")
    profile = swapped.replace("sRGB".encode("utf-16-be"), "BGR ".encode("utf-16-be"))
    Image.fromarray(clean[..., ::-1]).save(tmp_path / "a.png", icc_profile=profile)
    assert distance(tmp_path / "a.png", clean) < 1


def test_a_face_is_found_in_48_megapixels_in_a_panorama_and_at_the_border(tmp_path, clean, find):
    canvas = np.full((6000, 8000, 3), 120, np.uint8)
    canvas[1000:2024, 5000:6280] = cv2.resize(clean, None, fx=4, fy=4)
    cv2.imwrite(tmp_path / "a.jpg", canvas[..., ::-1])
    ((_, large),) = read_frames(tmp_path / "a.jpg")
    x, y, side, _ = find(clean).box
    assert find(large).box[:3] == pytest.approx((5000 + 4 * x, 1000 + 4 * y, 4 * side), abs=side / 2)
    assert find(np.zeros((20, 40_000, 3), np.uint8)) is None and find(np.zeros((1, 1, 3), np.uint8)) is None
    assert find(np.ascontiguousarray(clean[:, : round(x + side / 3)])).box[:2] == pytest.approx((x, y), abs=side / 5)


def shades(count):
    return [np.full((32, 48, 3), 20 * number, np.uint8) for number in range(count)]


@pytest.mark.parametrize("claimed", [0, 3, 5000])
def test_a_wrong_frame_count_in_the_header_changes_nothing(tmp_path, write_video, claimed):
    data = bytearray(write_video(tmp_path / "a.avi", shades(10)).read_bytes())
    for chunk, offset in ((b"avih", 24), (b"strh", 40)):
        struct.pack_into("<I", data, data.index(chunk) + offset, claimed)
    (tmp_path / "a.avi").write_bytes(data)
    assert [round(pixels.mean() / 20) for _, pixels in read_frames(tmp_path / "a.avi", "even:4")] == [0, 2, 5, 7]


def test_a_short_video_under_a_pictures_name_gives_what_it_has(tmp_path, write_video):
    file = write_video(tmp_path / "a.mp4", shades(3)).rename(tmp_path / "a.jpg")
    assert [number for number, _ in read_frames(file, "even:9")] == [0, 1, 2]


def test_frames_that_an_edit_cut_off_are_not_counted(tmp_path, write_video):
    with av.open(write_video(tmp_path / "a.mp4", shades(10))) as whole, av.open(tmp_path / "b.mp4", "w") as cut:
        stream = cut.add_stream_from_template(whole.streams.video[0])
        for packet in (packet for packet in whole.demux() if packet.size):
            packet.pts = packet.dts = packet.pts - 3 * packet.duration
            packet.stream = stream
            cut.mux(packet)
    assert [round(pixels.mean() / 20) for _, pixels in read_frames(tmp_path / "b.mp4")] == [*range(3, 10)]


def test_what_is_no_media_is_never_followed_or_waited_for(tmp_path, write_video):
    write_video(tmp_path / "other.mp4", shades(2))
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile other.mp4\n")
    os.mkfifo(tmp_path / "pipe.jpg")
    (tmp_path / "loop.jpg").symlink_to("loop.jpg")
    for name in ("list.mp4", "pipe.jpg", "loop.jpg", "gone.jpg"):
        with pytest.raises(UnreadableError):
            list(read_frames(tmp_path / name))


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.webp", "a.tif", "a.gif", "a.heic", "a.mp4", "a.avi", "a.mkv"])
@pytest.mark.filterwarnings("ignore")
def test_any_damage_gives_pixels_or_a_refusal(tmp_path, clean, write_video, name):
    file, generator, refused = tmp_path / name, np.random.default_rng(0), 0
    if name[2:] in ("mp4", "avi", "mkv"):
        write_video(file, [clean[:32, :48]] * 4)
    else:
        Image.fromarray(clean[:32, :48]).save(file)
    whole = np.frombuffer(file.read_bytes(), np.uint8)
    for trial in range(60):
        data = whole[: generator.integers(len(whole))].copy() if trial % 3 == 0 else whole.copy()
        data[generator.integers(len(whole), size=4 * bool(trial % 3))] = generator.integers(256)
        file.write_bytes(data.tobytes())
        try:
            assert all(pixels.dtype == np.uint8 and pixels.shape[2] == 3 for _, pixels in read_frames(file))
        except UnreadableError:
            refused += 1
    assert refused > 3


@pytest.mark.parametrize("name", ["a.mp4", "a.avi", "a.mkv"])
def test_half_a_video_does_not_pass_for_whole(tmp_path, write_video, name):
    noise = np.random.default_rng(0).integers(256, size=(9, 64, 64, 3), dtype=np.uint8)
    file = write_video(tmp_path / name, list(noise))
    os.truncate(file, file.stat().st_size * 3 // 5)
    with pytest.raises(UnreadableError):
        next(read_frames(file))


def test_pixels_are_made_square(tmp_path):
    with av.open(tmp_path / "a.mp4", "w") as container:
        stream = container.add_stream("mpeg4", rate=10)
        stream.codec_context.width, stream.codec_context.height, stream.codec_context.sample_aspect_ratio = (
            48,
            32,
            Fraction(4, 3),
        )
        container.mux(stream.encode(av.VideoFrame.from_ndarray(shades(1)[0], format="rgb24")) + stream.encode())
    assert next(read_frames(tmp_path / "a.mp4"))[1].shape == (32, 64, 3)


@pytest.mark.parametrize("name", ["a.gif", "a.png", "a.webp", "a.avif"])
def test_every_frame_of_an_animation_counts(tmp_path, name):
    first, *later = map(Image.fromarray, shades(3))
    first.save(tmp_path / name, save_all=True, append_images=later)
    assert [round(pixels.mean() / 20) for _, pixels in read_frames(tmp_path / name)] == [0, 1, 2]


def test_twelve_bits_and_floats_are_refused_and_not_read_as_black(tmp_path, clean):
    for values in (clean[..., 1].astype(np.uint16) * 16, clean[..., 1] / np.float32(255)):
        Image.fromarray(values).save(tmp_path / "a.tif")
        with pytest.raises(UnreadableError, match="brightness is unknown"):
            next(read_frames(tmp_path / "a.tif"))


def test_too_many_frames(tmp_path, write_video, monkeypatch):
    monkeypatch.setattr(recording, "MAX_FRAMES", 5)
    with pytest.raises(UnreadableError, match="more than 5 frames"):
        list(read_frames(write_video(tmp_path / "a.mp4", shades(6))))


CAPPED = """
import resource, sys
from pathlib import Path
from metafas.errors import InputError
from metafas.faces.decode import read_frames
from metafas.faces.recording import UnreadableError
from metafas.runtime.user_tables import read_user_table
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
used = int(Path("/proc/self/status").read_text().partition("VmData:")[2].split()[0]) * 1024
resource.setrlimit(resource.RLIMIT_DATA, (used + 2**26,) * 2)
for file in map(Path, sys.argv[1:]):
    try:
        read_user_table(file, [["score"]]) if file.suffix == ".csv" else list(read_frames(file))
    except (InputError, UnreadableError) as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the cap is Linux's")
def test_input_past_a_limit_is_refused_within_a_cap_on_memory_and_time(tmp_path):
    Image.new("RGB", (1, 1)).save(tmp_path / "long.png")
    for name, side in (("large.png", 12_000), ("huge.png", 100_000)):
        data = bytearray((tmp_path / "long.png").read_bytes())
        struct.pack_into(">II", data, 16, side, side)
        struct.pack_into(">I", data, 29, zlib.crc32(data[12:29]))
        (tmp_path / name).write_bytes(data)
    (tmp_path / "rows.csv").write_text("score\n" + "1\n" * 5_000_001)
    for name in ("long.png", "long.csv"):
        (tmp_path / name).touch()
        os.truncate(tmp_path / name, 2**30 + 1)
    files = ["large.png", "huge.png", "long.png", "long.csv", "rows.csv"]
    said = subprocess.check_output([sys.executable, "-c", CAPPED, *files], cwd=tmp_path, text=True).splitlines()
    limits = ["120,000,000 pixels"] * 2 + ["1024 MB"] * 2 + ["5,000,000 rows"]
    assert all(line.endswith(limit) for line, limit in zip(said, limits, strict=True)), said
