# `metafas serve` for an exported detector. It has no torch, and needs no network once it is built.
#   docker build -f infra/serving/Dockerfile -t IMAGE .
#   docker run -p 8000:8000 -e METAFAS_TOKEN -v "$PWD/served:/detector:ro" IMAGE
ARG BASE=python:3.14-slim-trixie

FROM ${BASE} AS build
ENV PATH=/opt/venv/bin:$PATH PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
COPY constraints.txt infra/serving/requirements.txt /build/
RUN python3 -m venv /opt/venv && pip install --constraint /build/constraints.txt --requirement /build/requirements.txt
COPY metafas /opt/metafas/metafas
RUN cd /opt/metafas && METAFAS_FACE_MODELS=/opt/face-models python -m metafas.faces.model_files \
 && python -m compileall -q metafas

FROM ${BASE}
RUN useradd --uid 10001 --no-create-home --home-dir /tmp metafas
COPY --from=build /opt/venv /opt/venv
COPY --from=build /opt/face-models /opt/face-models
COPY --from=build /opt/metafas /opt/metafas
ENV PATH=/opt/venv/bin:$PATH PYTHONPATH=/opt/metafas METAFAS_FACE_MODELS=/opt/face-models PYTHONUNBUFFERED=1
USER 10001
EXPOSE 8000
ENTRYPOINT ["python", "-m", "metafas"]
CMD ["serve", "--host", "0.0.0.0", "--detector", "/detector/current.onnx"]
