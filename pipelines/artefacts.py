"""Hand a stage's metrics and page to Kubeflow, which shows them beside the run."""

import json
import shutil
from pathlib import Path

from pipelines.bucket import Bucket, Entry
from pipelines.graph import Graph, Stage, within


def write_artefacts(
    graph: Graph, stage: Stage, entry: Entry, bucket: Bucket, metrics: Path, page: Path, output: Path
) -> None:
    """Kubeflow's launcher reads an artefact's metadata from `output`, as an ExecutorOutput in JSON."""
    wanted = [*graph.metrics, stage.meta.get("page", "")]
    files = {
        path: d
        for path, d in bucket.files(entry["outs"]).items()
        if any(folder and within(path, folder) for folder in wanted)
    }
    bucket.download({path: digest for path, digest in files.items() if not Path(path).exists()})
    values = {
        f"{Path(path).stem}.{name}": value
        for path in files
        if path.endswith(".json")
        for name, value in json.loads(Path(path).read_text(encoding="utf-8")).items()
    }
    for target in (metrics, page, output):
        target.parent.mkdir(parents=True, exist_ok=True)
    metrics.write_text(json.dumps(values), encoding="utf-8")
    output.write_text(json.dumps({"artifacts": {"metrics": {"artifacts": [{"metadata": values}]}}}), encoding="utf-8")
    if "page" in stage.meta:
        shutil.copyfile(stage.meta["page"], page)
