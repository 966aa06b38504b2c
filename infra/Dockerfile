# The dependencies and the face models. The project's code is not in here: each pod fetches it as it starts.
#   docker build -f infra/Dockerfile --target cpu --build-arg TORCH_INDEX=URL -t IMAGE .
#   docker build -f infra/Dockerfile --target cuda -t IMAGE .
# Any base with Python 3.14 and its venv module will do.
ARG BASE=python:3.14-slim-trixie

FROM ${BASE} AS environment
ENV PATH=/opt/venv/bin:$PATH PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
RUN python3 -m venv /opt/venv
COPY constraints.txt infra/requirements.txt /build/

# The usual build of torch brings gigabytes of CUDA. TORCH_INDEX is the index that PyTorch's site gives for "CPU".
FROM environment AS cpu-packages
ARG TORCH_INDEX
RUN pip install --constraint /build/constraints.txt ${TORCH_INDEX:+--index-url $TORCH_INDEX --no-deps} torch \
 && pip install --constraint /build/constraints.txt --requirement /build/requirements.txt

# CUDA's libraries come with torch, and the driver from the node. For an older driver, give an older CUDA's index.
FROM environment AS cuda-packages
ARG TORCH_INDEX
RUN pip install ${TORCH_INDEX:+--index-url $TORCH_INDEX} "$(grep '^torch==' /build/constraints.txt)" \
 && pip install --constraint /build/constraints.txt --requirement /build/requirements.txt \
 && python -c "import torch; assert torch.version.cuda, 'pip found a build of torch without CUDA'"

FROM environment AS face-models
RUN pip install --constraint /build/constraints.txt platformdirs tqdm
COPY metafas/__init__.py metafas/errors.py /build/metafas/
COPY metafas/runtime/__init__.py metafas/runtime/progress.py /build/metafas/runtime/
COPY metafas/faces/__init__.py metafas/faces/model_files.py /build/metafas/faces/
RUN cd /build && METAFAS_FACE_MODELS=/opt/face-models python -m metafas.faces.model_files

FROM ${BASE} AS runtime
RUN useradd --uid 10001 --no-create-home --home-dir /tmp metafas
# With USER, a user that the cluster assigns needs no line in /etc/passwd.
ENV PATH=/opt/venv/bin:$PATH METAFAS_FACE_MODELS=/opt/face-models PYTHONUNBUFFERED=1 \
    USER=metafas HOME=/tmp DVC_SITE_CACHE_DIR=/tmp/dvc DVC_NO_ANALYTICS=1
COPY --from=face-models /opt/face-models /opt/face-models
# start.py compares these with the project's, so that a stale image is refused.
COPY constraints.txt /opt/metafas/
COPY infra/Dockerfile infra/requirements.txt infra/start.py /opt/metafas/infra/
USER 10001
WORKDIR /tmp

FROM runtime AS cuda
# GKE mounts the driver there, and does not tell the linker.
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility LD_LIBRARY_PATH=/usr/local/nvidia/lib64
# Long runs are compiled, and Triton builds its launchers with this.
USER root
RUN apt-get update && apt-get install --yes --no-install-recommends gcc libc6-dev && rm -rf /var/lib/apt/lists
USER 10001
COPY --from=cuda-packages /opt/venv /opt/venv

FROM runtime AS cpu
COPY --from=cpu-packages /opt/venv /opt/venv
