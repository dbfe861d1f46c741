"""`mind2matter service`."""

import argparse

from mind2matter_cli.configuration import add_host_flag, add_setting_flags, configure

PORTS = {"gateway": 8000, "encoder": 8001, "captioner": 8002, "layout": 8003}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", choices=PORTS)
    add_setting_flags(parser)
    add_host_flag(parser)
    parser.add_argument("--port", type=int, help="default: 8000 to 8003, in the order of the names")


def run(args: argparse.Namespace) -> None:
    from mind2matter.logs import start_logging
    from mind2matter_cli.launcher.hosting import bind, load_server, require_guard, url_of

    settings = configure(args)
    start_logging(settings.log_level)
    require_guard(args.name, args.host, settings)
    with bind(args.host, PORTS[args.name] if args.port is None else args.port) as listener:
        server = load_server(args.name, settings)
        print(f"The {args.name} is at {url_of(listener)}", flush=True)
        server.run([listener])
