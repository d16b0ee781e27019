"""Opening a built site in Chromium, from a local server, for tests and benchmarks."""

import os
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from sumbook.errors import UserError

SUB_PATH = "/some/where/"  # GitHub Pages serves a project below the root
CHROMIUM = ("chromium", "chromium-browser", "google-chrome")
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


class Handler(SimpleHTTPRequestHandler):
    def do_GET(self) -> None:
        if self.path == "/favicon.ico":  # the browser's own idea, on a page that names no icon
            self.send_response(204)
            self.end_headers()
        elif self.path.startswith(SUB_PATH):
            super().do_GET()
        else:
            self.send_error(404)

    def translate_path(self, path: str) -> str:
        return super().translate_path(path.removeprefix(SUB_PATH[:-1]))

    def log_message(self, *args: Any) -> None:
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 64

    def handle_error(self, *args: Any) -> None:
        """A page that closes leaves its downloads unfinished."""


@contextmanager
def serving(folder: Path) -> Iterator[str]:
    """The folder's URL, which ends in a slash."""
    with Server(("127.0.0.1", 0), partial(Handler, directory=str(folder))) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}{SUB_PATH}"
        finally:
            server.shutdown()


def chromium(playwright: Any) -> Any:
    """The machine's own browser, launched so that it can reach no other host."""
    named = os.environ.get("SUMBOOK_CHROMIUM")
    if not (program := next(filter(None, map(shutil.which, [named] if named else CHROMIUM)), None)):
        raise UserError("This needs Chromium or Chrome: on the PATH, or named by SUMBOOK_CHROMIUM.")
    return playwright.chromium.launch(executable_path=program, args=OFFLINE)
