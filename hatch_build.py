"""Fetch the web page's third-party scripts with npm when the package is built or installed."""

import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

VENDOR = "services/gateway/mind2matter_gateway/page/vendor"
FILES = [
    "@sparkjsdev/spark/LICENSE",
    "@sparkjsdev/spark/dist/spark.module.min.js",
    "swagger-ui-dist/LICENSE",
    "swagger-ui-dist/NOTICE",
    "swagger-ui-dist/swagger-ui-bundle.js",
    "swagger-ui-dist/swagger-ui-bundle.js.LICENSE.txt",
    "swagger-ui-dist/swagger-ui.css",
    "three/LICENSE",
    "three/build/three.core.js",
    "three/build/three.module.js",
    "three/examples/jsm/controls/OrbitControls.js",
    "three/examples/jsm/postprocessing/Pass.js",
]
WITHOUT = "The web page will play turntables, with no 3D viewer."


class VendorHook(BuildHookInterface):
    """It writes into the source tree, so that an editable install has the scripts too."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        build_data["artifacts"].append(f"/{VENDOR}")  # git ignores it, and so would hatch
        if not (npm := shutil.which("npm")):
            self.app.display_warning(f"npm is not on the PATH. {WITHOUT}")
            return
        try:
            fetch(npm, Path(self.root))
        except subprocess.CalledProcessError:
            self.app.display_warning(f"npm failed. {WITHOUT}")


def fetch(npm: str, root: Path) -> None:
    # In the root, `npm ci` would delete the packages that the tests use.
    with tempfile.TemporaryDirectory() as scratch:
        for name in "package.json", "package-lock.json":
            shutil.copy(root / name, scratch)
        flags = "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund"
        subprocess.run([npm, "ci", *flags], cwd=scratch, check=True)
        shutil.rmtree(root / VENDOR, ignore_errors=True)
        for name in FILES:
            target = root / VENDOR / name
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(Path(scratch, "node_modules", name), target)
