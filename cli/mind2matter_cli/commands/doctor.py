"""`mind2matter doctor`."""

import argparse

from mind2matter.errors import Mind2MatterError, UnavailableError
from mind2matter_cli.configuration import add_setting_flags, configure


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_setting_flags(parser)
    parser.add_argument("--url", help="also ask this running gateway about each of its parts")


def run(args: argparse.Namespace) -> None:
    from mind2matter_cli.diagnosis import checks_for

    failed = []
    for name, check in checks_for(configure(args), args.url):
        try:
            print(f"ok    {name}: {check()}", flush=True)
        except (Mind2MatterError, OSError) as error:
            print(f"FAIL  {name}: {error}", flush=True)
            failed.append(name)
    if failed:
        raise UnavailableError("unhealthy", f"these need attention: {', '.join(failed)}")
