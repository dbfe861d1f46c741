"""`mind2matter status`."""

import argparse
import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mind2matter.schemas.jobs import QueueStatus


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--url",
        default=os.environ.get("MIND2MATTER_URL", "http://127.0.0.1:8000"),
        help="default: MIND2MATTER_URL, else http://127.0.0.1:8000; the key is MIND2MATTER_API_KEY",
    )
    parser.add_argument("--json", action="store_true", help="print the server's reply as it is")


def run(args: argparse.Namespace) -> None:
    from mind2matter.rest import Service
    from mind2matter.schemas.jobs import QueueStatus

    gateway = Service("server", args.url, os.environ.get("MIND2MATTER_API_KEY", ""))
    text = gateway.call("GET", "/status").text
    print(text if args.json else _describe(QueueStatus.model_validate_json(text)), flush=True)
    gateway.call("GET", "/readyz")  # fails with the parts that are down


def _describe(status: "QueueStatus") -> str:
    def counted(totals: dict[str, int]) -> str:
        return ", ".join(f"{total} {kind}" for kind, total in sorted(totals.items()))

    oldest = f", the oldest for {status.oldest_wait:.0f} s" if status.queued else ""
    means = (f"{stage} {t.seconds / t.jobs:.2f} s" for stage, t in status.stages.items())
    rows = {
        "Queued": f"{status.queued}{oldest}",
        "Running": str(status.running),
        "Workers": f"{len(status.workers)} ({', '.join(status.workers)})" if status.workers else "",
        "Ended": counted(status.ended),
        "Failures": counted(status.failures),
        "Retries": counted(status.retries),
        "Mean times": ", ".join(means),
    }
    return "\n".join(f"{name + ':':12}{text or 'none'}" for name, text in rows.items())
