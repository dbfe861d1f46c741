"""The real worker without its models. A job's caption says what its build does."""

import os
import signal
import time

from mind2matter.errors import InputError, UnavailableError
from mind2matter.jobs import leases
from mind2matter.jobs.attempt import Built
from mind2matter.jobs.queue import JobQueue
from mind2matter.jobs.store import open_store
from mind2matter.logs import start_logging
from mind2matter.settings import Settings

LINES = 5000


def build(attempt, folder):
    word, _, argument = attempt.job.caption.partition(" ")
    number = attempt.record.attempt
    if word == "crash":
        os.kill(os.getpid(), signal.SIGKILL)
    if word == "refuse":
        raise InputError("refused", "this can never work")
    if word == "stumble" and number <= int(argument):
        raise UnavailableError("unreachable", "the captioner is away")
    if word == "call":
        attempt.report("calling", 0)
        attempt.wait_for(lambda: time.sleep(600))
    if word == "hang" and number == 1:
        leases.STALL_SECONDS = 0
        time.sleep(600)
    if word == "sleep":
        time.sleep(float(argument))

    first = step = int(attempt.checkpoint.load() or 0)
    while word == "until" and not os.path.lexists(argument):
        step += 1
        if attempt.checkpoint.due():
            attempt.checkpoint.save(str(step).encode())
            attempt.preview(f"picture {step}".encode())
        attempt.report(f"attempt {number}", step / (step + 100))
        time.sleep(0.02)
    (folder / "scene.ply").write_text(f"attempt {number} from step {first}\n" * LINES)
    return Built({"ply": "scene.ply"})


if __name__ == "__main__":
    settings = Settings()
    start_logging(settings.log_level)
    leases.LeasedWorker(JobQueue(settings), open_store(settings), build).serve()
