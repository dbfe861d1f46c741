"""The flags that the serving commands share, and the settings and logging that follow from them."""

import argparse
import logging
from pathlib import Path
from typing import TYPE_CHECKING

from mind2matter.errors import InputError

if TYPE_CHECKING:
    from mind2matter.settings import Settings


def add_setting_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        dest="models",
        action="append",
        type=Path,
        metavar="DIR",
        help="a folder that `train` wrote; repeat for each participant (default: the demo model)",
    )
    parser.add_argument("--profile", choices=["cpu", "gpu"], help="default: cpu")
    parser.add_argument("--data-dir", type=Path, metavar="DIR", help="where jobs and results live")


def configure(args: argparse.Namespace) -> "Settings":
    """Flags first, then `MIND2MATTER_*` variables, then the profile's defaults."""
    from pydantic import ValidationError
    from pydantic_settings import SettingsError

    from mind2matter.settings import Settings
    from mind2matter.validation import describe_faults

    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    flags = {name: getattr(args, name, None) for name in ("models", "profile", "data_dir")}
    try:
        return Settings(**{name: value for name, value in flags.items() if value is not None})
    except ValidationError as error:
        faults = [
            fault | {"loc": [f"MIND2MATTER_{name}".upper() for name in fault["loc"][:1]]}
            for fault in error.errors()
        ]
        raise InputError("bad_setting", describe_faults(faults)) from None
    except SettingsError as error:
        raise InputError("bad_setting", f'{error}: write a list as JSON, ["a", "b"]') from None
