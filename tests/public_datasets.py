"""The public datasets' file names, written out from their owners' rules, and tiny media in their containers."""

import os
from itertools import product
from pathlib import Path

import av
import cv2
import h5py
import numpy as np
from PIL import Image

REPLAY_CLIENTS = {
    "train": [1, 2, 4, 6, 7, 8, 12, 16, 18, 25, 27, 103, 105, 108, 110],
    "devel": [3, 5, 10, 15, 17, 22, 29, 30, 101, 111, 113, 114, 116, 118, 119],
    "test": [9, 11, 13, 14, 19, 20, 21, 23, 24, 26, 28, 31, 102, 104, 106, 107, 109, 112, 115, 117],
}
MSU_CLIENTS = [1, 2, 3, 5, 6, 7, 8, 9, 11, 12, 13, 14, 21, 22, 23, 24, 26, 28, 29, 30, 32, 33, 34, 35, 36, 37, 39, 42]
MSU_CLIENTS += [48, 49, 50, 51, 53, 54, 55]
SURF_ATTACKS = {"Training": ["04_en_b", "05_enm_s", "06_enm_b"], "Val": ["01_e_s", "02_e_b", "03_en_s"]}


# Each yields (path, is it live).
def oulu_npu(subjects=range(1, 56)):
    for phone, session, subject, access in product(range(1, 7), range(1, 4), subjects, range(1, 6)):
        folder = "Train" if subject <= 20 else "Dev" if subject <= 35 else "Test"
        yield f"{folder}_files/{phone}_{session}_{subject:02}_{access}.avi", access == 1


def siw(subjects=range(1, 166)):
    """A fuller grid than the release's, whose sets are interleaved in a way of their own."""
    clips = [*product([1], [1, 2], [1, 2]), *product([2], [1, 2], [1]), *product([3], range(1, 5), [1, 2])]
    for subject, sensor, (kind, medium, session) in product(subjects, (1, 2), clips):
        folder = f"{'Train' if subject % 2 else 'Test'}/{'live' if kind == 1 else 'spoof'}/{subject:03}"
        doubled = ".m" * (subject in (2, 154) and (sensor, kind) == (2, 1))
        yield f"{folder}/{subject:03}-{sensor}-{kind}-{medium}-{session}{doubled}.mov", kind == 1


def casia_fasd(train=20, test=30):
    for folder, count in (("train_release", train), ("test_release", test)):
        for subject, name in product(range(1, count + 1), [*"12345678", "HR_1", "HR_2", "HR_3", "HR_4"]):
            yield f"{folder}/{subject}/{name}.avi", name in ("1", "2", "HR_1")


def replay_attack(only=None):
    kinds = ["print highdef_photo", "mobile mobile_photo", "mobile mobile_video"]
    kinds += ["highdef highdef_photo", "highdef highdef_video"]
    for folder, clients in REPLAY_CLIENTS.items():
        for client, light in product((c for c in clients if not only or c in only), ("adverse", "controlled")):
            name = f"client{client:03}_session01"
            yield from ((f"{folder}/real/{name}_webcam_authenticate_{light}_{take}.mov", True) for take in (1, 2))
            for held, (medium, source) in product(("fixed", "hand"), map(str.split, kinds)):
                yield f"{folder}/attack/{held}/attack_{medium}_{name}_{source}_{light}.mov", False


def msu_mfsd(clients=MSU_CLIENTS):
    for client, (camera, suffix) in product(clients, (("android", "mp4"), ("laptop", "mov"))):
        yield f"scene01/real/real_client{client:03}_{camera}_SD_scene01.{suffix}", True
        for kind in ("ipad_video", "iphone_video", "printed_photo"):
            yield f"scene01/attack/attack_client{client:03}_{camera}_SD_{kind}_scene01.{suffix}", False


def msu_ussa(count=1000):
    for subject in range(1, count + 1):
        yield f"MSU_USSA_Public/LiveSubjectsImages/{subject}.jpg", True
        for kind, camera in product(("MacBook", "Nexus", "Tablet", "PrintedPhoto"), ("Front", "Rear")):
            yield f"MSU_USSA_Public/SpoofSubjectImages/{kind}_{camera}Camera/{subject}.jpg", False


def three_dmad(subjects=range(1, 18), suffix="hdf5"):
    for subject, session, shot in product(subjects, (1, 2, 3), range(1, 6)):
        yield f"Data/{subject:02}_{session:02}_{shot:02}.{suffix}", session < 3


def casia_surf(train=300, val=100, test=600, frames=("0001",), above="Data/"):
    """The later packaging; with `val` and `test` at 0 and nothing `above`, the challenge's Training."""
    for folder, letter, count in (("Training", "A", train), ("Val", "B", val), ("Testing", "C", test)):
        clips = ["real", *SURF_ATTACKS.get(folder, SURF_ATTACKS["Val"])]
        for subject, clip, modality, frame in product(range(count), clips, ("color", "depth", "ir"), frames):
            part = "real_part" if clip == "real" else "fake_part"
            yield (
                f"{above}{folder}/{part}/CLKJ_{letter}S{subject:04}/{clip}.rssdk/{modality}/{frame}.jpg",
                clip == "real",
            )


WHOLE = {
    "oulu-npu": oulu_npu,
    "siw": siw,
    "casia-fasd": casia_fasd,
    "replay-attack": replay_attack,
    "msu-mfsd": msu_mfsd,
    "msu-ussa": msu_ussa,
    "3dmad": three_dmad,
    "casia-surf": casia_surf,
}
# The fewest subjects that fill every benchmark.
TOY = {
    "oulu-npu": lambda: oulu_npu([1, 2, 21, 26, 36, 41]),
    "siw": lambda: siw([1, 2, 3, 4, 5, 7]),
    "casia-fasd": lambda: casia_fasd(2, 1),
    "replay-attack": lambda: replay_attack([1, 9, 20]),
    "msu-mfsd": lambda: msu_mfsd([1, 2, 5]),
    "msu-ussa": lambda: msu_ussa(6),
    "3dmad": lambda: three_dmad([1, 6]),
    "casia-surf": lambda: casia_surf(30, 10, 6, ("0001", "0002")),
}
CODECS = {"oulu-npu": "mjpeg", "replay-attack": "mjpeg", "siw": "libx264", "msu-mfsd": "libx264"}


def write_names(root, paths):
    for path in paths:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).touch()
    return root


def write_media(root, dataset, names, portrait):
    """Attacks are redder. Files of one kind are links to a few recordings, since encoding each would be slow."""
    made = {}
    for number, (path, live) in enumerate(names):
        (file := root / path).parent.mkdir(parents=True, exist_ok=True)
        upside_down = "real_client005_android" in path
        kind = (file.suffix, live, number % 3, upside_down, dataset == "casia-surf" and file.parent.name)
        if kind in made:
            os.link(made[kind], file)
            continue
        made[kind] = file
        frames = [portrait[20 + step : 260 + step, 100:340] for step in range(number % 3, number % 3 + 3)]
        frames = [cv2.resize(np.uint8(0.8 * each + (0 if live else 50, 0, 0)), (128, 128)) for each in frames]
        if dataset == "casia-surf":
            _write_crop(file, frames[0])
        elif file.suffix == ".jpg":
            Image.fromarray(frames[0]).save(file)
        elif file.suffix == ".hdf5":
            with h5py.File(file, "w") as stored:
                stored["Color_Data"] = np.transpose(frames, (0, 3, 1, 2))
                stored["Depth_Data"] = np.zeros((3, 1, 128, 128), np.uint16)
                stored["Eye_Pos"] = np.tile([55.0, 43.0, 78.0, 44.0], (3, 1))
        else:
            _write_video(file, frames, CODECS.get(dataset, "mpeg4"), upside_down)
    return root


def _write_crop(file: Path, frame):
    """A tight face on black. Depth and infrared are grey and smaller, and depth shows no features."""
    face = frame[20:88, 38:94] * cv2.ellipse(
        np.zeros((68, 56, 3), np.uint8), (28, 34), (28, 34), 0, 0, 360, (1, 1, 1), -1
    )
    picture = Image.fromarray(cv2.blur(face, (25, 25)) if file.parent.name == "depth" else face)
    (picture if file.parent.name == "color" else picture.convert("L").resize((44, 50))).save(file)


def _write_video(file, frames, codec, upside_down):
    with av.open(file, "w") as container:
        stream = container.add_stream(codec, rate=25, bit_rate=2_000_000)
        stream.codec_context.width = stream.codec_context.height = 128
        stream.codec_context.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        if upside_down:
            stream.set_display_rotation(180)
        for pixels in frames:
            stored = np.ascontiguousarray(np.rot90(pixels, 2 * upside_down))
            container.mux(stream.encode(av.VideoFrame.from_ndarray(stored, format="rgb24")))
        container.mux(stream.encode())
