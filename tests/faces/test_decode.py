import av
import numpy as np
import pytest
from PIL import Image

from metafas.faces.decode import read_frames
from metafas.faces.recording import UnreadableError
from metafas.records.media import frame_numbers


def only_frame(file):
    ((_, pixels),) = read_frames(file, "first:1")
    return pixels


def test_frame_rules():
    assert frame_numbers("even:4", 10) == [0, 2, 5, 7]
    assert frame_numbers("even:4", 3) == frame_numbers("all", 3) == frame_numbers("first:3", 10) == [0, 1, 2]


def test_exif_orientation_is_applied(tmp_path, portraits):
    exif = Image.Exif()
    exif[274] = 6
    Image.fromarray(np.rot90(portraits[1])).save(tmp_path / "a.PNG", exif=exif)
    assert (only_frame(tmp_path / "a.PNG") == portraits[1]).all()


def test_sixteen_bits_are_scaled_not_clipped(tmp_path, portraits):
    grey = portraits[0][..., 1]
    Image.fromarray(grey.astype(np.uint16) * 257).save(tmp_path / "a.png")
    assert (only_frame(tmp_path / "a.png") == grey[..., None]).all()


@pytest.mark.parametrize("name", ["a.mp4", "a.avi", "a.mkv", "a: b.mov", "a.3gp", "a.MTS"])
def test_the_frames_asked_for_come_back_in_rgb(tmp_path, write_video, name):
    frames = [np.full((32, 48, 3), (20 * index, 100, 30), np.uint8) for index in range(10)]
    read = dict(read_frames(write_video(tmp_path / name, frames), "even:4"))
    assert list(read) == [0, 2, 5, 7]
    assert all(np.abs(pixels.astype(int) - frames[number]).max() < 8 for number, pixels in read.items())


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_video_rotation_is_applied_once(tmp_path, write_video, portraits, turns):
    upright = portraits[0][:256, :320]
    file = write_video(tmp_path / "a.mp4", [np.rot90(upright, -turns)] * 2, rotation=90 * turns)
    assert np.abs(only_frame(file).astype(int) - upright).mean() < 8


@pytest.mark.parametrize("name", ["a.jpg", "a.mp4"])
@pytest.mark.parametrize("content", [b"", b"not media"])
def test_a_broken_file_is_unreadable(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UnreadableError):
        only_frame(tmp_path / name)


def test_a_truncated_picture_is_unreadable(tmp_path, portraits):
    Image.fromarray(portraits[0]).save(file := tmp_path / "a.jpg")
    file.write_bytes(file.read_bytes()[:9000])
    with pytest.raises(UnreadableError):
        only_frame(file)


def write_moving(file, portrait, codec, options, times=range(60)):
    with av.open(file, "w") as container:
        stream = container.add_stream(codec, rate=25, options=options)
        stream.codec_context.height, stream.codec_context.width, stream.codec_context.pix_fmt = (
            96,
            128,
            "yuvj420p" if codec == "mjpeg" else "yuv420p",
        )
        for number, time in enumerate(times):
            frame = av.VideoFrame.from_ndarray(portrait[60:156, 2 * number : 2 * number + 128].copy(), format="rgb24")
            frame.pts = time
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return file


@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [
        ("a.mp4", "libx264", {"g": "12", "bf": "3"}),
        ("open.mov", "libx264", {"x264-params": "keyint=12:open-gop=1:bframes=3:b-adapt=0"}),
        ("refresh.mp4", "libx264", {"x264-params": "keyint=12:intra-refresh=1:bframes=0"}),
        ("a.avi", "libx264", {"g": "12", "bf": "2"}),
        ("b.avi", "mpeg4", {"g": "12", "bf": "2"}),
        ("c.avi", "mpeg4", {"g": "12"}),
        ("d.avi", "mjpeg", {}),
        ("a.mkv", "libx265", {"x265-params": "keyint=12:log-level=none"}),
        ("a.webm", "libvpx-vp9", {"g": "12", "cpu-used": "8"}),
        ("a.mts", "libx264", {"g": "12"}),
    ],
)
def test_jumping_gives_the_frames_of_reading_through_at_any_frame_rate(tmp_path, portraits, name, codec, options):
    uneven = np.cumsum(np.arange(60) % 7 // 3 + 1).tolist() if "avi" not in name else range(60)
    file = write_moving(tmp_path / name, portraits[0], codec, options, uneven)
    with av.open(file) as container:
        every = [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]
    for rule, count in (("even:2", 2), ("even:7", 7), ("near:3", 33), ("all", 60), ("even:100", 60)):
        read = dict(read_frames(file, rule))
        assert len(read) == count and all((pixels == every[number]).all() for number, pixels in read.items())


@pytest.mark.parametrize("degrees", [0, 90, 180, -90])
@pytest.mark.parametrize("mirror", ["hflip", "vflip"])
def test_a_video_is_mirrored_and_turned_as_its_display_matrix_says(portraits, tmp_path, degrees, mirror):
    stored = portraits[0][:128, :192].copy()
    with av.open(file := tmp_path / "a.mp4", "w") as container:
        stream = container.add_stream("mpeg4", 10, bit_rate=8_000_000, width=192, height=128)
        stream.set_display_rotation(degrees, **{mirror: True})
        container.mux(stream.encode(av.VideoFrame.from_ndarray(stored, format="rgb24")))
        container.mux(stream.encode())
    shown = np.flip(np.rot90(stored, degrees // 90), axis=1 if mirror == "hflip" else 0)
    assert np.abs(next(read_frames(file))[1].astype(int) - shown).mean() < 4


def test_a_video_whose_tags_are_not_utf_8_is_read(write_video, tmp_path):
    content = write_video(tmp_path / "a.mp4", [np.zeros((32, 32, 3), np.uint8)] * 2).read_bytes()
    assert b"VideoHandler" in content
    assert len(list(read_frames(content.replace(b"VideoHandler", b"Vid\xe9oHandler")))) == 2
