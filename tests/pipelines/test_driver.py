from types import SimpleNamespace

import pytest

from pipelines import driver

STAGES = {"index": (), "split": ("index",)}


@pytest.mark.parametrize(
    ("index", "finished", "calls"),
    [
        ({"spec": {"suspend": True}, "status": {}}, set(), ["PATCH index"]),
        ({"spec": {"suspend": False}, "status": {}}, set(), []),
        (
            {"spec": {"suspend": False}, "status": {"conditions": [{"type": "Complete", "status": "True"}]}},
            {"index"},
            ["PATCH split"],
        ),
    ],
)
def test_what_an_earlier_run_of_the_same_name_marked_is_not_trusted(index, finished, calls, monkeypatch):
    stages = {name: SimpleNamespace(name=name, slug=name, after=after) for name, after in STAGES.items()}
    run, made = SimpleNamespace(name="run", marked=lambda: set(STAGES), reuse=lambda stage: None), []
    monkeypatch.setattr(
        driver, "jobs_of", lambda *_: {"index": index, "split": {"spec": {"suspend": True}, "status": {}}}
    )
    monkeypatch.setattr(driver, "call", lambda verb, path, *_, **__: made.append(f"{verb} {path.split('run-')[-1]}"))
    assert driver._advance(SimpleNamespace(stages=stages), run, "team") == (finished, True) and made == calls
