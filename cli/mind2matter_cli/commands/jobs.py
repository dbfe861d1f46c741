"""`mind2matter jobs`."""

import argparse
from typing import TYPE_CHECKING

from mind2matter.errors import InputError
from mind2matter_cli.scene_flags import add_output_flags, add_server_flag, positive

if TYPE_CHECKING:
    from mind2matter.client import RemoteJob


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "action",
        nargs="?",
        choices=["list", "show", "save", "cancel", "delete"],
        default="list",
        help="default: list; `save` waits for the job to end",
    )
    parser.add_argument("id", nargs="?", metavar="ID", help="the job, for all but `list`")
    parser.add_argument("--limit", type=positive(int), default=20, metavar="N", help="default: 20")
    add_server_flag(parser)
    add_output_flags(parser)


def run(args: argparse.Namespace) -> None:
    from mind2matter.client import Client
    from mind2matter_cli.following import follow

    if (args.action == "list") != (args.id is None):
        raise InputError("bad_option", f"{args.action} takes {'no' if args.id else 'an'} ID")
    with Client(args.url) as client:
        if args.action == "list":
            return _list(client.jobs(args.limit), args.json)
        job = client.job(args.id)
        match args.action:
            case "show":
                _show(job, args.json)
            case "save":
                follow(job, args.out, args.json)
            case "cancel":
                _show(job.cancel(), args.json)
            case "delete":
                job.delete()


def _list(jobs: "list[RemoteJob]", as_json: bool) -> None:
    from mind2matter_cli.following import note, printable

    if as_json:
        return print(f"[{','.join(job.model_dump_json() for job in jobs)}]")
    if not jobs:
        note("No jobs.")
    for job in jobs:
        doubts = "".join(f"  [{warning.partition(':')[0].lower()}]" for warning in job.warnings)
        created = f"{job.created.astimezone():%Y-%m-%d %H:%M}"
        subject = job.caption or (job.decoding.labels[0].label if job.decoding else "")
        print(printable(f"{job.id}  {created}  {job.status:9}  {subject}{doubts}"))


def _show(job: "RemoteJob", as_json: bool) -> None:
    from mind2matter.client.display import describe_status, facts
    from mind2matter_cli.following import print_facts

    if as_json:
        return print(job.model_dump_json())
    print_facts([*facts(job), ("Status", describe_status(job))])
