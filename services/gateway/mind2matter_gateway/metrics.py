"""The queue's status in Prometheus's format."""

from collections.abc import Iterator
from dataclasses import dataclass

from prometheus_client import Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily

from mind2matter.schemas.jobs import QueueStatus

MEDIA_TYPE = "text/plain; version=0.0.4"
FINAL = dict.fromkeys(("succeeded", "failed", "canceled"), 0)  # `rate` misses a counter's birth


def exposition(status: QueueStatus) -> bytes:
    return generate_latest(_Snapshot(status))


@dataclass(frozen=True)
class _Snapshot:
    status: QueueStatus

    def collect(self) -> Iterator[Metric]:
        status = self.status
        for name, meaning, value in (
            ("queue_depth", "Jobs that wait for a worker.", status.queued),
            ("oldest_wait_seconds", "The age of the oldest queued job.", status.oldest_wait),
            ("jobs_running", "Jobs that a worker holds.", status.running),
            ("workers", "Workers with a heartbeat.", len(status.workers)),
        ):
            yield GaugeMetricFamily(f"mind2matter_{name}", meaning, value)

        for name, meaning, label, totals in (
            ("jobs", "Jobs that have ended.", "status", FINAL | status.ended),
            ("failures", "Jobs that have failed.", "code", status.failures),
            ("retries", "Attempts that ended in another.", "cause", status.retries),
        ):
            counter = CounterMetricFamily(f"mind2matter_{name}", meaning, labels=[label])
            for kind, total in totals.items():
                counter.add_metric([kind], total)
            yield counter

        stages = HistogramMetricFamily(
            "mind2matter_stage_seconds", "The stages of jobs that succeeded.", labels=["stage"]
        )
        for stage, times in status.stages.items():
            stages.add_metric([stage], [*times.within.items(), ("+Inf", times.jobs)], times.seconds)
        yield stages
