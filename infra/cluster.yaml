# Where `python -m pipelines` runs this project. Changing this reruns nothing. See docs/cluster.md.

namespace: metafas
image: metafas:cpu              # built from infra/Dockerfile, and pushed where the nodes can pull it
# gpu_image: metafas:cuda       # with this, stages that can use a GPU ask for one
# gpu_runtime_class: metafas-gpu
# endpoint: http://minio.storage:9000     # if pods reach the bucket by another address than you do
# keys: role                              # if the service accounts may use the bucket, with no Secret
# user: 1000680000                        # for Argo on OpenShift: one of the namespace's range
# kubeflow: http://localhost:8080         # for --engine kfp

# Folders on the volume metafas-datasets. By default a dataset's folder has its name.
# datasets: {oulu-npu: licensed/OULU-NPU}
# prnet: PRNet

# Over what dvc.yaml asks for, by patterns of the stages' names.
# resources:
#   crop: {pods: 8, disk: 100Gi}
#   "meta_train@*": {cpu: 8, memory: 32Gi, gpu: 4}
