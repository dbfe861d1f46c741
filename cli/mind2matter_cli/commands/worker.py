"""`mind2matter worker`."""

import argparse
import gc

from mind2matter_cli.configuration import add_setting_flags, configure


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_setting_flags(parser)


def run(args: argparse.Namespace) -> None:
    from mind2matter.logs import start_logging
    from mind2matter_splatter.worker import Worker

    settings = configure(args)
    start_logging(settings.log_level)
    worker = Worker(settings)
    gc.freeze()  # the models stay, so the collector need not walk them
    worker.work()
