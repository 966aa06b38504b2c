"""What Argo's controller does with a workflow, as far as ours reaches. It follows the source of Argo 4.1."""

import copy
import json
import re


def tasks_of(workflow):
    """Each task that makes a pod: its template with the parameters filled in, and the tasks that it waits for."""
    templates = {template["name"]: template for template in workflow["spec"]["templates"]}
    assert len(templates) == len(workflow["spec"]["templates"]) <= 200 and len(workflow["metadata"]["name"]) <= 63
    found = {}

    def visit(dag, earlier):
        """Returns the tasks below it."""
        assert 1 <= len(dag["tasks"]) <= 200
        below = {}
        for task in dag["tasks"]:
            assert re.fullmatch("[a-zA-Z][-a-zA-Z0-9]{0,127}", task["name"]) and task["name"] not in below
            after, template = earlier.union(*map(below.__getitem__, task["dependencies"])), templates[task["template"]]
            if "dag" in template:
                below[task["name"]] = visit(template["dag"], after)
            else:
                found[task["name"]], below[task["name"]] = (_filled(template, task, workflow), after), {task["name"]}
        return set().union(*below.values())

    visit(templates[workflow["spec"]["entrypoint"]]["dag"], set())
    return found


def _filled(template, task, workflow):
    given = {parameter["name"]: parameter["value"] for parameter in task["arguments"]["parameters"]}
    values = {f"inputs.parameters.{each['name']}": given[each["name"]] for each in template["inputs"]["parameters"]}
    values["workflow.name"] = workflow["metadata"]["name"]
    return json.loads(re.sub(r"{{([\w.]+)}}", lambda placeholder: values[placeholder[1]], json.dumps(template)))


def pod_of(workflow, template, *, patched=True):
    """With the two containers that a stock Argo adds, which have no security context."""
    shared = {"name": "var-run-argo", "mountPath": "/var/run/argo"}
    main = copy.deepcopy(template["container"])
    mirrored = [mount | {"mountPath": f"/mainctrfs{mount['mountPath']}"} for mount in main["volumeMounts"]]
    main["volumeMounts"].append(shared)
    main["command"] = ["/var/run/argo/argoexec", "emissary", "--", *main["command"]]
    spec = {
        "restartPolicy": "Never",
        "serviceAccountName": workflow["spec"]["serviceAccountName"],
        "securityContext": template["securityContext"],
        "tolerations": template["tolerations"],
        "volumes": [
            *({"name": name, "emptyDir": {}} for name in ("var-run-argo", "tmp-dir-argo")),
            *template["volumes"],
        ],
        "initContainers": [{"name": "init", "image": "argoexec", "volumeMounts": [shared]}],
        "containers": [
            {
                "name": "wait",
                "image": "argoexec",
                "volumeMounts": [*mirrored, {"name": "tmp-dir-argo", "mountPath": "/tmp"}, shared],
            },
            main,
        ],
    }
    for key, value in json.loads(template["podSpecPatch"]).items() if patched else ():
        if key not in ("initContainers", "containers"):
            spec[key] = value
            continue
        for change in value:  # merged by name; any other name would add a container without an image
            next(container for container in spec[key] if container["name"] == change["name"]).update(change)
    metadata = {"generateName": "argo-", "namespace": workflow["metadata"]["namespace"], **template["metadata"]}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}
