"""Read each engine's compiled form back into containers and what they wait for."""

import json
from typing import NamedTuple

from tests.pipelines.argo import tasks_of


class Step(NamedTuple):
    after: set
    image: str
    command: list
    environment: dict
    cpu: float
    gpu: int


def _step(container, after):
    requests = container["resources"]["requests"]
    environment = {row["name"]: row["value"] for row in container["env"]}
    return Step(
        set(after),
        container["image"],
        container["command"],
        environment,
        float(requests["cpu"]),
        int(requests.get("nvidia.com/gpu", 0)),
    )


def kubernetes(documents):
    return {
        job["metadata"]["labels"]["metafas/stage"]: _step(
            job["spec"]["template"]["spec"]["containers"][0], job["metadata"]["annotations"]["metafas/after"].split()
        )
        for job in documents[:-1]
    }


def argo(documents):
    return {name: _step(template["container"], after) for name, (template, after) in tasks_of(documents[0]).items()}


def kfp(documents, run_id="1234-abcd", root="/outputs"):
    """Only what Kubeflow's driver and launcher fill in is filled in. `root` stands for its folder of artefacts."""
    pipeline, steps = documents[0], {}
    for name, task in pipeline["root"]["dag"]["tasks"].items():
        component = pipeline["components"][task["componentRef"]["name"]]
        container = pipeline["deploymentSpec"]["executors"][component["executorLabel"]]["container"]
        values = {"{{$}}": json.dumps({"outputs": {"outputFile": f"{root}/output_metadata.json"}})}
        for key, given in task["inputs"]["parameters"].items():
            constant = given["runtimeValue"]["constant"]
            values[f"{{{{$.inputs.parameters['{key}']}}}}"] = {"{{$.pipeline_job_uuid}}": run_id}.get(
                constant, constant
            )
        for key in component.get("outputDefinitions", {}).get("artifacts", {}):
            values[f"{{{{$.outputs.artifacts['{key}'].path}}}}"] = f"{root}/{key}"
        command = [values.get(word, word) for word in container["command"] + container.get("args", [])]
        assert not any("{{" in word for word in command)
        environment = {row["name"]: row["value"] for row in container.get("env", [])}
        resources = container["resources"]
        cpu, gpu = float(resources["resourceCpuRequest"]), int(resources.get("accelerator", {}).get("resourceCount", 0))
        steps[name] = Step(set(task.get("dependentTasks", [])), container["image"], command, environment, cpu, gpu)
    return steps


STEPS = {"kubernetes": kubernetes, "argo": argo, "kfp": kfp}
