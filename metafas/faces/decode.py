"""Turn a picture or video file into upright 8-bit RGB frames. Its content says what it is, and not its name."""

import io
import stat
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import lru_cache
from itertools import chain
from pathlib import Path

import numpy as np
import pillow_heif
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

from metafas.faces.recording import MAX_PIXELS, Pixels, Recording, TooLargeError, UnreadableError, check_size
from metafas.records.media import frame_choices, is_hdf5

Media = Path | bytes | Image.Image | Pixels  # a file, its content, or a picture that is already in memory
Frame = tuple[int, Pixels]  # with its number; a picture is frame 0
MAX_PICTURE_BYTES = 2**30
_FORMATS = ("JPEG", "PNG", "BMP", "GIF", "PPM", "HEIF", "WEBP", "TIFF", "AVIF")

pillow_heif.register_heif_opener()


def read_frames(file: Media, rule: str = "all") -> Iterator[Frame]:
    """Every frame that `rule` picks or allows to stand in."""
    return chain.from_iterable(read_choices(file, rule))


def read_choices(file: Media, rule: str) -> Iterator[Iterator[Frame]]:
    """For each frame that `rule` picks: that frame and then its stand-ins, which cost nothing if left unread."""
    with opened(file) as recording:
        for numbers in frame_choices(rule, recording.length):
            yield chain([(numbers[0], frame_of(recording, numbers[0]))], _stand_ins(recording, numbers[1:]))


@contextmanager
def opened(file: Media) -> Iterator[Recording]:
    """With at least one frame. Any fault of the file raises `UnreadableError`."""
    with _explained(), _opened(file) as recording:
        if not recording.length:
            raise UnreadableError("no frames")
        yield recording


def frame_of(recording: Recording, number: int) -> Pixels:
    if (pixels := recording.frame(number)) is None:
        raise UnreadableError("the video ends early")
    return pixels


def _stand_ins(recording: Recording, numbers: range) -> Iterator[Frame]:
    for number in numbers:
        with _explained():
            pixels = recording.frame(number)
        if pixels is not None:
            yield number, pixels


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except Image.DecompressionBombError:
        raise TooLargeError(f"more than {MAX_PIXELS:,} pixels") from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        said = getattr(error, "strerror", None)
        raise UnreadableError(said if said and "/" not in said else "damaged, or not a picture or video") from None


def _opened(file: Media) -> AbstractContextManager[Recording]:
    if isinstance(file, np.ndarray):
        return nullcontext(Recording(1, file.size // 3, lambda _: file))
    if isinstance(file, Image.Image):
        return _borrowed(file)
    if not (size := len(file) if isinstance(file, bytes) else _size(file)):
        raise UnreadableError("empty")
    if isinstance(file, Path) and is_hdf5(file.name):
        return _hdf5(file)
    try:
        return _picture_file(Image.open(io.BytesIO(file) if isinstance(file, bytes) else file, formats=_FORMATS), size)
    except UnidentifiedImageError:
        from metafas.faces.video import video  # FFmpeg is slow to load

        return video(file)


def _size(file: Path) -> int:
    facts = file.stat()
    return facts.st_size if stat.S_ISREG(facts.st_mode) else 0


@contextmanager
def _picture_file(stored: Image.Image, size: int) -> Iterator[Recording]:
    with stored:
        if size > MAX_PICTURE_BYTES:
            raise TooLargeError(f"a picture of more than {MAX_PICTURE_BYTES >> 20} MB")
        yield _picture(stored, ours=True)


@contextmanager
def _borrowed(picture: Image.Image) -> Iterator[Recording]:
    """The caller's own picture, which is left as it was."""
    frame = picture.tell()
    try:
        yield _picture(picture, ours=False)
    finally:
        picture.seek(frame)


def _picture(stored: Image.Image, *, ours: bool) -> Recording:
    """An animation is a recording. Other formats' further frames are previews or depth maps."""

    def upright(number: int) -> Pixels:
        stored.seek(number if length > 1 else stored.tell())
        picture = stored if ours and length == 1 else stored.copy()
        ImageOps.exif_transpose(picture, in_place=True)
        if picture.mode[0] in "IF":  # Pillow would clip 16 bits at 255, not scale them
            if picture.mode == "F" or not 2**12 <= (values := np.asarray(picture)).max() < 2**16:
                raise UnreadableError("its values fill neither 8 nor 16 bits, so its brightness is unknown")
            picture = Image.fromarray((values >> 8).astype(np.uint8))
        picture = picture if picture.mode in ("RGB", "CMYK") else picture.convert("RGB")
        if (profile := stored.info.get("icc_profile")) and (to_srgb := _to_srgb(profile, picture.mode)):
            picture = to_srgb.apply(picture)
        return np.asarray(picture if picture.mode == "RGB" else picture.convert("RGB"))

    def durations() -> list[float]:
        seconds = []
        for number in range(length):
            stored.seek(number)
            stored.load()  # some formats tell only then
            seconds.append((stored.info.get("duration") or 100) / 1000)  # browsers take 0 for a tenth of a second
        return seconds

    length = getattr(stored, "n_frames", 1) if stored.format in ("GIF", "PNG", "WEBP", "AVIF") else 1
    check_size(*stored.size, length)
    return Recording(length, stored.width * stored.height, upright, durations if length > 1 else None)


@lru_cache(8)
def _to_srgb(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """Phones save in a wider gamut, which would look pale without this. Like a viewer, we pass over a bad profile."""
    with suppress(OSError, ImageCms.PyCMSError):
        if "sRGB" not in ImageCms.getProfileDescription(source := ImageCms.ImageCmsProfile(io.BytesIO(profile))):
            return ImageCms.buildTransform(
                source, ImageCms.createProfile("sRGB"), mode, "RGB", flags=ImageCms.Flags.NOCACHE
            )
    return None


@contextmanager
def _hdf5(file: Path) -> Iterator[Recording]:
    """As 3DMAD stores a recording: frames × 3 × height × width."""
    import h5py

    with h5py.File(file, locking=False) as stored:  # datasets often lie on read-only shares
        colour = stored.get("Color_Data")
        if getattr(colour, "ndim", 0) != 4 or colour.shape[1] != 3 or colour.dtype != np.uint8:
            raise UnreadableError("no 8-bit Color_Data of frames × 3 × height × width")
        check_size(colour.shape[3], colour.shape[2], len(colour))
        yield Recording(
            len(colour),
            colour.shape[2] * colour.shape[3],
            lambda number: np.ascontiguousarray(colour[number].transpose(1, 2, 0)),
        )
