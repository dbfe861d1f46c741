"""The flags that the serving commands share, and the settings and logging that follow from them."""

import argparse
import logging
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mind2matter.errors import InputError

if TYPE_CHECKING:
    from mind2matter.settings import Settings

FLAGS = "models", "models_dir", "profile", "data_dir"
SECRETS = "api_keys", "secret", "redis_url"


def add_setting_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        dest="models",
        action="append",
        type=Path,
        metavar="DIR",
        help="a folder that `train` wrote; repeat for each participant (default: the demo model)",
    )
    parser.add_argument(
        "--models-dir",
        type=Path,
        metavar="DIR",
        help="serve each model folder in DIR, including those that appear later",
    )
    parser.add_argument("--profile", choices=["cpu", "gpu"], help="default: cpu")
    parser.add_argument("--data-dir", type=Path, metavar="DIR", help="where jobs and results live")


def add_host_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--host",
        default="127.0.0.1",
        help="any other than loopback needs MIND2MATTER_API_KEYS for the gateway, and "
        "MIND2MATTER_SECRET for the inner services (default: 127.0.0.1)",
    )


def configure(args: argparse.Namespace) -> "Settings":
    """Flags first, then `MIND2MATTER_*` variables, then the profile's defaults."""
    from pydantic import ValidationError
    from pydantic_settings import SettingsError

    from mind2matter.settings import Settings
    from mind2matter.validation import describe_faults

    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    flags = {name: getattr(args, name, None) for name in FLAGS}
    try:
        return Settings(**{name: value for name, value in flags.items() if value is not None})
    except ValidationError as error:
        raise InputError("bad_setting", describe_faults([*map(_named, error.errors())])) from None
    except SettingsError as error:
        raise InputError(
            "bad_setting", f'{error}: write it as JSON, ["a"] or {{"a": "b"}}'
        ) from None


def _named(fault: Mapping[str, Any]) -> dict[str, Any]:
    """A fault under its variable's name, and without the value of a secret."""
    setting = fault["loc"][0] if fault["loc"] else "settings"
    given = None if setting in SECRETS else fault["input"]
    return {**fault, "loc": [f"MIND2MATTER_{setting}".upper()], "input": given}
