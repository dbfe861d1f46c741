"""Serve the web page and the API's reference. Neither needs a key, or any other origin."""

import json
import mimetypes
from base64 import b64encode
from hashlib import sha256
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles
from jinja2 import Environment, FileSystemLoader

FOLDER = Path(__file__).with_name("page")
VENDOR = FOLDER / "vendor"  # hatch_build.py fills it where npm is present

IMPORT_MAP = json.dumps(
    {
        "imports": {
            "three": "/page/vendor/three/build/three.module.js",
            "three/addons/": "/page/vendor/three/examples/jsm/",
            "@sparkjsdev/spark": "/page/vendor/@sparkjsdev/spark/dist/spark.module.min.js",
        }
    }
)
IMPORT_MAP_HASH = b64encode(sha256(IMPORT_MAP.encode()).digest()).decode()

POLICY = [
    "default-src 'none'",
    # An import map must be inline. Spark sorts splats in WebAssembly, in workers made from blobs.
    f"script-src 'self' 'sha256-{IMPORT_MAP_HASH}' 'wasm-unsafe-eval'",
    "worker-src blob:",
    "style-src 'self'",
    "img-src 'self' data:",  # Swagger UI's icons are data URLs
    "media-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
]
HEADERS = {
    "Content-Security-Policy": "; ".join(POLICY),
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",  # or an upgrade leaves browsers with a mix of old and new modules
}

mimetypes.add_type("text/javascript", ".js")  # Windows' registry may call it text/plain


class _Assets(StaticFiles):
    def file_response(self, *args: Any, **kwargs: Any) -> Response:
        response = super().file_response(*args, **kwargs)
        response.headers.update(HEADERS)
        return response


def add_page(app: FastAPI) -> None:
    """Add `/`, `/docs` and their files under `/page/`. Make the app with `docs_url=None`."""
    templates = Environment(loader=FileSystemLoader(FOLDER), autoescape=True)

    def render(name: str) -> HTMLResponse:
        html = templates.get_template(name).render(vendor=VENDOR.is_dir(), import_map=IMPORT_MAP)
        return HTMLResponse(html, headers=HEADERS)

    @app.get("/", include_in_schema=False)
    def home() -> HTMLResponse:
        return render("index.html")

    @app.get("/docs", include_in_schema=False)
    def reference() -> HTMLResponse:
        return render("reference.html")

    @app.get("/favicon.ico", include_in_schema=False)
    def icon() -> RedirectResponse:
        """A browser asks for this beside JSON, which can name no icon."""
        return RedirectResponse("/page/icon.svg")

    app.mount("/page", _Assets(directory=FOLDER))
