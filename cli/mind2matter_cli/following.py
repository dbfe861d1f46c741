"""Follow a job in the terminal, and save its result."""

import sys
from collections.abc import Iterable
from pathlib import Path

from mind2matter.client import RemoteJob
from mind2matter.client.display import Fact, facts


def printable(text: str) -> str:
    """Captions, labels and names come from elsewhere, and must not steer the terminal."""
    return "".join(character if character.isprintable() else "?" for character in text)


def note(text: str) -> None:
    """Tell what is going on, beside the command's output."""
    print(printable(text), file=sys.stderr, flush=True)


def print_facts(rows: Iterable[Fact]) -> None:
    for heading, text in rows:
        print(f"{heading + ':':9} {printable(text)}", flush=True)


def follow(job: RemoteJob, out: Path, as_json: bool) -> None:
    known = list(facts(job))
    if not as_json:
        print_facts(known)
    try:
        paths = job.wait().save(out)
    finally:
        if as_json:  # whatever became of it, a script needs the job's id and error
            print(job.model_dump_json())
    if not as_json:
        print_facts(fact for fact in facts(job) if fact not in known)
        print_facts(("Wrote", str(path)) for path in paths.values())
