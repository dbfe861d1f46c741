"""The wheel, as pip builds it from a git URL."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

ROOT = Path(__file__).parents[2]
SOURCES = ["cli", "services", "shared"]
FILES = [".gitignore", "README.md", "hatch_build.py", "pyproject.toml", "package*.json"]


def build(folder, *, npm, kind="standard"):
    """The folder that the wheel unpacks to. It is built from a copy, in `folder / "source"`."""
    source = folder / "source"
    for name in SOURCES:
        ignore = shutil.ignore_patterns("vendor", "__pycache__")
        shutil.copytree(ROOT / name, source / name, ignore=ignore)
    for pattern in FILES:
        for path in ROOT.glob(pattern):
            shutil.copy(path, source)
    command = [sys.executable, "-m", "hatchling", "build", "--target", f"wheel:{kind}"]
    subprocess.run(command, cwd=source, env=os.environ | ({} if npm else {"PATH": ""}), check=True)
    (wheel,) = source.glob("dist/*.whl")
    with ZipFile(wheel) as archive:
        archive.extractall(folder / "installed")
    return folder / "installed"
