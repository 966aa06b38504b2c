"""Read chosen frames of a video, decoding only what they need."""

import io
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from metafas.faces.recording import MAX_FRAMES, Pixels, Recording, UnreadableError, check_size

# FFmpeg also opens playlists, which name other files and addresses.
_CONTAINERS = "mov,avi,matroska,mpeg,mpegts,mpegvideo,asf,flv,ogg,h264,hevc,m4v"


class _Packet(NamedTuple):
    time: int | None
    duration: int
    key: bool
    hidden: bool  # cut off by an edit, though later frames may refer to it
    partial: bool


@contextmanager
def video(file: Path | bytes) -> Iterator[Recording]:
    try:
        with _open(file) as container:
            if not container.streams.video:
                raise UnreadableError("no video stream")
            stream = container.streams.video[0]
            # Headers often give a wrong length, and counting packets needs no decoding.
            found = (
                _Packet(p.pts, p.duration or 0, p.is_keyframe, p.is_discard, p.is_corrupt)
                for p in container.demux(stream)
                if p.size
            )
            packets = list(islice(found, MAX_FRAMES + 1))
            if not stream.codec_context:
                raise UnreadableError("its codec is unknown")
            check_size(stream.codec_context.width, stream.codec_context.height, len(packets))
            if _short_of_its_segment(file) or (packets and packets[-1].partial and container.format.name != "mpegts"):
                raise UnreadableError("the video ends early")
            pixels = stream.codec_context.width * stream.codec_context.height
            tick, rate = float(stream.time_base or 0), float(stream.average_rate or 30)
        with closing(_Reader(file, packets)) as reader:
            shown = [packet for packet in packets if not packet.hidden]
            yield Recording(len(shown), pixels, reader.frame, lambda: _durations(shown, tick, rate))
    except av.FFmpegError:
        raise UnreadableError("damaged, or not a picture or video") from None


def _durations(packets: list[_Packet], tick: float, rate: float) -> list[float]:
    """Phones and screen recorders vary their frame rate. Packets without times are taken to be evenly spaced."""
    timed = sorted((packet.time, packet.duration) for packet in packets if packet.time is not None)
    if not tick or len({time for time, _ in timed}) < len(packets):
        return [1 / rate] * len(packets)
    gaps = [tick * (later - time) for (time, _), (later, _) in pairwise(timed)]
    return [*gaps, tick * timed[-1][1] or 1 / rate]


def _open(file: Path | bytes) -> InputContainer:
    source = io.BytesIO(file) if isinstance(file, bytes) else file.absolute()
    return av.open(source, "r", container_options={"format_whitelist": _CONTAINERS})


def _short_of_its_segment(file: Path | bytes) -> bool:
    """Matroska states its length, unless it was streamed, and FFmpeg reads half of one without complaint."""
    with io.BytesIO(file) if isinstance(file, bytes) else file.open("rb") as stream:
        before, _, after = stream.read(128).partition(b"\x18\x53\x80\x67")
        size = stream.seek(0, io.SEEK_END)
    if not before.startswith(b"\x1a\x45\xdf\xa3") or not after:
        return False
    width = 9 - after[0].bit_length()
    unknown = (1 << 7 * width) - 1
    return size < int.from_bytes(after[:width]) & unknown < unknown


def _as_shown(pixels: Pixels, frame: av.VideoFrame) -> Pixels:
    """Turn and mirror a frame by its display matrix, which sends the point (x, y) to (a x + c y, b x + d y)."""
    if (matrix := frame.side_data.get("DISPLAYMATRIX")) is None:
        return pixels
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    if abs(b) > abs(a):
        pixels, a, d = pixels.transpose(1, 0, 2), c, b
    return pixels[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1]


class _Reader:
    """It jumps to the last key frame before the one wanted, and passes over frames to which none refers."""

    def __init__(self, file: Path | bytes, packets: list[_Packet]) -> None:
        self._file, self._converter, self._wanted = file, VideoReformatter(), 0
        self._container = container = _open(file)
        self._aspect = container.streams.video[0].sample_aspect_ratio or 1
        container.streams.video[0].codec_context.thread_count = 1  # each core has a file of its own
        times = [packet.time for packet in packets if packet.time is not None]
        # Some containers only count their packets, which is not the order of showing if the codec reorders them.
        counted = container.streams.video[0].codec_context.has_b_frames and times == sorted(times)
        timed = len(set(times)) == len(packets) and not counted and "mpeg" not in container.format.name
        self._times = sorted(packet.time or 0 for packet in packets if timed and not packet.hidden)
        self._keys = sorted((packet.time or 0, place) for place, packet in enumerate(packets) if packet.key)
        self._frames = self._needed() if timed else enumerate(container.decode(video=0))

    def frame(self, number: int) -> Pixels | None:
        self._wanted = number
        reached, frame = next((numbered for numbered in self._frames if numbered[0] >= number), (-1, None))
        if reached != number and self._times:  # a stream that refreshes gradually cannot start at its key frames
            self._container.close()
            self._container, self._times = _open(self._file), []
            self._frames = enumerate(self._container.decode(video=0))
            return self.frame(number)
        if not frame:
            return None
        check_size(width := max(1, round(frame.width * self._aspect)), frame.height)  # with square pixels
        pixels = self._converter.reformat(frame, width, format="rgb24").to_ndarray()
        return np.ascontiguousarray(_as_shown(np.asarray(pixels, np.uint8), frame))

    def close(self) -> None:
        """Frees the decoder's frames now, and not when the garbage is next collected."""
        self._container.close()
        vars(self).clear()

    def _needed(self) -> Iterator[tuple[int, av.VideoFrame]]:
        stream, jumped = self._container.streams.video[0], False
        codec = stream.codec_context
        for place, packet in enumerate(packet for packet in self._container.demux(stream) if packet.size):
            time = self._times[self._wanted]
            if (key := bisect_right(self._keys, time, key=lambda key: key[0])) and place < self._keys[key - 1][1]:
                jumped = True
                continue
            if jumped:
                codec.flush_buffers()
                jumped = False
            codec.skip_frame = "NONREF" if (packet.pts or 0) < time else "DEFAULT"
            yield from self._numbered(codec.decode(packet))
        yield from self._numbered(codec.decode(None))

    def _numbered(self, frames: list[av.VideoFrame]) -> Iterator[tuple[int, av.VideoFrame]]:
        return ((bisect_left(self._times, frame.pts or 0), frame) for frame in frames)
