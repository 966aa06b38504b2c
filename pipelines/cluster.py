"""The settings in infra/cluster.yaml, and what each stage asks of the cluster."""

import re
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import Path
from urllib.parse import urlsplit

from metafas.settings.loading import load, validated
from metafas.settings.section import Section, limited
from pipelines.graph import Stage

CLUSTER = Path("infra/cluster.yaml")
# As the manifests in infra/base name them.
ACCOUNT, DRIVER_ACCOUNT, ARGO_ACCOUNT = "metafas-stage", "metafas-driver", "metafas-argo"
SECRET, VOLUME = "metafas-bucket", "metafas-datasets"
MOUNT = "/datasets"


@dataclass(frozen=True, kw_only=True)
class Resources(Section):
    cpu: float | None = limited(None, gt=0)
    memory: str | None = None
    disk: str | None = None
    gpu: int | None = limited(None, ge=0)
    pods: int | None = limited(None, ge=1, le=99)  # that share the files of a stage which can be divided

    def __post_init__(self) -> None:
        for name, size in (("memory", self.memory), ("disk", self.disk)):
            if size is not None and not re.fullmatch("[1-9][0-9]*[MGT]i?", size):
                raise ValueError(f"{name} is {size}; write it as 512Mi or 8Gi")

    def over(self, other: Resources) -> Resources:
        return replace(other, **{name: value for name, value in vars(self).items() if value is not None})


@dataclass(frozen=True, kw_only=True)
class Cluster(Section):
    namespace: str
    image: str
    gpu_image: str | None = None
    gpu_runtime_class: str | None = None
    endpoint: str | None = None
    keys: str = "secret"  # or role, if the pods' service account has one that may use the bucket
    user: int | None = limited(None, ge=1, le=2**31 - 1)  # in place of the image's
    kubeflow: str | None = None
    datasets: dict[str, str] = field(default_factory=dict)
    prnet: str | None = None
    resources: dict[str, Resources] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not re.fullmatch("[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?", self.namespace):
            raise ValueError(f"namespace is {self.namespace}, but Kubernetes allows only a to z, digits and hyphens")
        if self.keys.lower() not in ("secret", "role"):
            raise ValueError("keys must be secret or role; the keys themselves do not belong here")
        if "@" in urlsplit(self.kubeflow or "").netloc:
            raise ValueError("kubeflow must not hold a password; set METAFAS_KUBEFLOW_TOKEN or METAFAS_KUBEFLOW_COOKIE")
        if "@" in urlsplit(self.endpoint or "").netloc:
            raise ValueError("endpoint must not hold keys; they belong in the Secret")

    @property
    def uses_secret(self) -> bool:
        return self.keys.lower() == "secret"

    def resources_of(self, stage: Stage) -> Resources:
        """What dvc.yaml asks for, and over that each pattern here that the stage's name fits."""
        asked = validated(Resources, stage.meta.get("resources", {}), Path("dvc.yaml"), f"{stage.name}.meta.resources")
        resources = asked.over(Resources(cpu=1, memory="2Gi", gpu=0, pods=1))
        for pattern, asked in self.resources.items():
            if fnmatchcase(stage.name, pattern):
                resources = asked.over(resources)
        resources = resources if stage.meta.get("divisible") else replace(resources, pods=1)
        return resources if self.gpu_image else replace(resources, gpu=0)


def this_cluster() -> Cluster:
    return load(Cluster, file=CLUSTER)
