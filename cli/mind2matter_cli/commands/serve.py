"""`mind2matter serve`."""

import argparse
import signal
import sys

from mind2matter.errors import InputError
from mind2matter_cli.configuration import add_host_flag, add_setting_flags, configure


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_setting_flags(parser)
    add_host_flag(parser)
    parser.add_argument("--port", type=int, default=8000, help="0 is any free one (default: 8000)")
    parser.add_argument("--workers", type=int, default=1, metavar="N", help="default: 1")


def run(args: argparse.Namespace) -> None:
    from mind2matter.logs import start_logging
    from mind2matter_cli.launcher.system import launch

    if args.workers < 1:
        raise InputError("bad_option", f"--workers should be at least 1, not {args.workers}")
    settings = configure(args)
    start_logging(settings.log_level)
    if not settings.redis_url and "data_dir" not in settings.model_fields_set:
        # A job's URL names the port, so servers side by side each keep their own jobs.
        settings.data_dir /= str(args.port)
    print("Loading the models; the first start downloads them.", flush=True)
    with launch(settings, args.port, args.workers, args.host) as system:
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # from now on, its normal end
        print(f"Ready at {system.url} (API at {system.url}/docs). Ctrl-C stops it.", flush=True)
        system.supervise()
