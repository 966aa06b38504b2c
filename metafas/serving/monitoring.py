"""What Prometheus is told. A change of camera, light or attack shows as a change in the verdicts and the scores."""

from collections.abc import Iterator

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector
from prometheus_client.core import GaugeMetricFamily, InfoMetricFamily, Metric
from prometheus_client.registry import Collector

from metafas.detector.results import VERDICTS, Result
from metafas.serving.uploads import Workers
from metafas.serving.watching import WatchedDetector

SCORES = [step / 20 for step in range(1, 21)]
SECONDS = (0.025, 0.05, 0.1, 0.15, 0.25, 0.5, 1, 2.5, 5, 10, 30)
STATUSES = (400, 401, 403, 408, 413, 415, 500, 503)


class Monitor(Collector):
    def __init__(self, watched: WatchedDetector, workers: Workers) -> None:
        self._watched, self._workers, self.registry = watched, workers, (registry := CollectorRegistry())
        self._verdicts = Counter("metafas_verdicts", "Uploads judged.", ["verdict"], registry=registry)
        self._failures = Counter("metafas_failures", "Requests with no verdict.", ["status"], registry=registry)
        self._scores = Histogram("metafas_score", "Scores of uploads.", buckets=SCORES, registry=registry)
        self._seconds = Histogram(
            "metafas_latency_seconds", "From a request's start to its verdict.", buckets=SECONDS, registry=registry
        )
        # Each series starts at zero, or Prometheus would miss its first rise.
        for verdict in VERDICTS:
            self._verdicts.labels(verdict)
        for status in STATUSES:
            self._failures.labels(status)
        registry.register(self)
        ProcessCollector(registry=registry)

    def judged(self, result: Result, seconds: float) -> None:
        self._verdicts.labels(result.verdict).inc()
        self._seconds.observe(seconds)
        if result.score is not None:
            self._scores.observe(result.score)

    def failed(self, status: int) -> None:
        self._failures.labels(status).inc()

    def collect(self) -> Iterator[Metric]:
        detector = self._watched.current
        yield InfoMetricFamily("metafas_detector", "The detector that is served.", {"digest": detector.digest})
        yield GaugeMetricFamily("metafas_threshold", "Its threshold.", detector.threshold)
        yield GaugeMetricFamily("metafas_detector_stale", "1 if its file's last change failed.", self._watched.stale)
        yield GaugeMetricFamily("metafas_uploads_in_progress", "Being read, queued or judged.", self._workers.taken)
