import subprocess
from pathlib import Path

import pytest
from ruamel.yaml import YAML

import metafas
from metafas.errors import InputError
from metafas.records.index import Entry, Listing, save_index
from tests.projects import configure, dvc

STAGES = {
    "crop": {"cmd": "mkdir -p outputs && cp -r people outputs/crop", "deps": ["people"], "outs": ["outputs/crop"]},
    "inputs": {
        "cmd": "mkdir -p outputs/inputs/new && cat outputs/crop/* > outputs/inputs/new/all",
        "deps": ["outputs/crop"],
        "outs": ["outputs/inputs/new"],
    },
}


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


def test_a_person_is_gone_from_the_cache_the_work_folder_and_the_bucket(s3, s3_server, tmp_path, monkeypatch):
    monkeypatch.chdir(project := metafas.init(tmp_path / "project"))
    metafas.use_bucket(f"s3://{s3.bucket}/study", s3_server)
    YAML().dump({"stages": STAGES}, project / "dvc.yaml")
    write("people/1", "face-that-stays"), write("people/2", "face-that-leaves")
    dvc(project, "repro"), dvc(project, "push")
    for name in (".work/kept/crop/a.npz", ".work/crop/new/a", "outputs/inputs/dropped/all"):
        write(name, "face-that-leaves")
    write(".work/crop/lock", ""), write(".work/minio/keys.env", "kept")
    for key in ("study/metafas/v1/work/crop/a.npz", "another-study/a"):
        s3.put_object(Bucket=s3.bucket, Key=key, Body=b"face-that-leaves")

    def holders():
        files = [file for file in project.rglob("*") if file.is_file() and b"face-that-leaves" in file.read_bytes()]
        keys = [row["Key"] for row in s3.list_objects_v2(Bucket=s3.bucket)["Contents"]]
        return files + [k for k in keys if b"face-that-leaves" in s3.get_object(Bucket=s3.bucket, Key=k)["Body"].read()]

    Path("people/2").unlink()
    dvc(project, "repro", "crop")
    with pytest.raises(InputError, match="inputs was made from an earlier outputs/crop"):
        metafas.purge(delete=True)
    dvc(project, "repro")
    with pytest.raises(InputError, match="run `dvc push`"):
        metafas.purge(delete=True)
    dvc(project, "push")
    write("outputs/crop/2", "face-that-leaves")  # as when only the lock has been brought back
    with pytest.raises(InputError, match="run `dvc pull`"):
        metafas.purge(delete=True)
    Path("outputs/crop/2").unlink()
    configure(project, index={"datasets": ["folder"]})  # which has no root here
    assert ["the bucket" in str(metafas.purge(bucket=insists)) for insists in (False, True)] == [False, True]
    configure(project, index={"datasets": ["demo"]})
    before = holders()
    shown = subprocess.run(["metafas", "purge"], stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert all(place in shown.stdout for place in ("the cache", "the bucket", ".work/kept", "outputs/inputs/dropped"))
    assert "add --yes" in shown.stderr and holders() == before
    subprocess.run(["metafas", "purge", "--yes"], check=True)
    assert holders() == ["another-study/a"] and Path(".work/minio/keys.env").exists() and not metafas.purge()
    subprocess.run(["rm", "-r", "outputs", ".dvc/cache"], check=True)
    dvc(project, "pull")
    assert Path("outputs/inputs/new/all").read_text() == "face-that-stays"


def test_results_that_still_hold_a_deleted_file_are_named(touch, tmp_path, monkeypatch):
    monkeypatch.chdir(metafas.init(tmp_path / "project", {"folder": touch("live/1.jpg", "attack/1.jpg")}))
    write("dvc.lock", "schema: '2.0'\nstages: {}\n"), Path("outputs/index").mkdir(parents=True)
    with pytest.raises(InputError, match=r"dvc\.lock has no result"):
        metafas.purge(delete=True)
    write("dvc.yaml", "stages: {}")
    save_index(Path("outputs/index"), {"folder": Listing([Entry("live/gone.jpg", "live", dataset="folder")], [])})
    with pytest.raises(InputError, match=r"still hold live/gone\.jpg"):
        metafas.purge(delete=True)
