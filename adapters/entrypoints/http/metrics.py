"""What the server counts, in the form that Prometheus reads."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest
from prometheus_client.core import CounterMetricFamily
from prometheus_client.registry import Collector

from stilltrue.application.ports.reader import Reader
from stilltrue.application.results import Workload

_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120)


class _Usage(Collector):
    """What a remote reader or judge has used, by its own count. A local one has no series."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader

    def collect(self) -> Iterator[CounterMetricFamily]:
        if usage := getattr(self._reader, "usage", None):
            for name, help, value in (
                ("requests", "Requests that a remote model answered.", usage.requests),
                ("input_tokens", "Tokens sent to it.", usage.input_tokens),
                ("output_tokens", "Tokens that it wrote.", usage.output_tokens),
                ("cost_dollars", "What those cost, at the price that was set.", usage.cost),
            ):
                yield CounterMetricFamily(f"stilltrue_model_{name}", help, value)


class Metrics:
    """One server's metrics. No label holds a namespace, so many namespaces add no series."""

    def __init__(self, reader: Reader) -> None:
        self._registry = registry = CollectorRegistry()

        def gauge(name: str, help: str) -> Gauge:
            return Gauge(f"stilltrue_{name}", help, registry=registry)

        def timer(name: str, help: str, *labels: str) -> Histogram:
            return Histogram(f"stilltrue_{name}", help, labels, registry=registry, buckets=_SECONDS)

        self._backlog = gauge("backlog_records", "Records that wait for a judge.")
        self._age = gauge("backlog_age_seconds", "How long the oldest of them has waited.")
        self._reviews = gauge("review_memories", "Memories in review or in a dispute.")
        self._requests = timer("request_seconds", "Requests.", "method", "route", "status")
        self._models = timer("model_seconds", "Batches put to a model.", "model")
        self._failures = Counter(
            "stilltrue_model_failures", "Batches that a model failed.", ["model"], registry=registry
        )
        # Each count starts at 0, or an alert on its rise would miss the first failure.
        for model in ("judge", "reader", "screen", "sorter"):
            self._failures.labels(model)
        registry.register(_Usage(reader))

    @contextmanager
    def model_call(self, model: str) -> Iterator[None]:
        """Time one call to a model, and count it if it fails."""
        with self._models.labels(model).time(), self._failures.labels(model).count_exceptions():
            yield

    def request(self, method: str, route: str, status: int, seconds: float) -> None:
        """Count a request that was answered."""
        self._requests.labels(method, route, status).observe(seconds)

    def scrape(self, loads: Sequence[Workload], now: datetime) -> bytes:
        """All metrics, given what each namespace has waiting."""
        oldest = min((load.pending_since for load in loads if load.pending_since), default=now)
        self._backlog.set(sum(load.pending for load in loads))
        self._age.set(max((now - oldest).total_seconds(), 0))
        self._reviews.set(sum(load.reviews for load in loads))
        return generate_latest(self._registry)
