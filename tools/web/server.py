"""Serves the page, and runs an engine for each of its WebSockets."""

import asyncio
import contextlib
import os
import queue
import re
import socket
import threading
import time
import webbrowser
from pathlib import Path

from aiohttp import WSMsgType, web
from aiohttp.typedefs import Handler

from ...base.errors import InputError
from ...protocol.console import Received
from .menu import Menu
from .session import BoardServer

# A browser keeps a page's games for one address only, so the port is the same at each start.
# Further boards take the next ones.
USUAL_PORTS = range(8642, 8650)
_MAX_ENGINES = 64  # a browser tab uses up to seven
_MAX_MESSAGE = 80 << 20  # a file of 50 MB, in base64
_CONTENT_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


@web.middleware
async def _check_origin(request: web.Request, handler: Handler) -> web.StreamResponse:
    """Check Host against DNS rebinding, and Origin against requests from other sites."""
    host = request.headers.get("Host", "")
    # Any port will do, since a tunnel may change it.
    if not re.fullmatch(r"(127\.0\.0\.1|localhost)(:[0-9]+)?", host):
        raise web.HTTPForbidden(text="use the address that anyply board printed\n")
    if request.headers.get("Origin", f"http://{host}") != f"http://{host}":
        raise web.HTTPForbidden(text="only the board's own page may ask\n")
    return await handler(request)


class Site:
    def __init__(self, menu: Menu) -> None:
        self._menu = menu
        self._engine_count = 0
        self.application = web.Application(middlewares=[_check_origin])
        self.application.router.add_get("/engine", self._run_websocket)
        for file in Path(__file__).with_name("page").iterdir():
            if file.suffix in _CONTENT_TYPES:
                route = "/" if file.name == "index.html" else f"/{file.name}"
                self.application.router.add_get(route, _file_handler(file))

    async def _run_websocket(self, request: web.Request) -> web.WebSocketResponse:
        if "Origin" not in request.headers:
            raise web.HTTPForbidden(text="only the board's own page may ask\n")
        if self._engine_count >= _MAX_ENGINES:
            raise web.HTTPServiceUnavailable(text="too many boards are open\n")
        websocket = web.WebSocketResponse(max_msg_size=_MAX_MESSAGE, compress=False)
        await websocket.prepare(request)
        loop = asyncio.get_running_loop()
        incoming = queue.SimpleQueue[str | None]()  # None ends either queue
        outgoing = asyncio.Queue[str | None]()

        def write(text: str | None) -> None:
            loop.call_soon_threadsafe(outgoing.put_nowait, text)

        def run_engine() -> None:
            BoardServer(write, self._menu).serve(map(_lines_of, iter(incoming.get, None)))
            write(None)

        async def relay() -> None:
            with contextlib.suppress(ConnectionError):
                while (text := await outgoing.get()) is not None:
                    await websocket.send_str(text)
                await websocket.close()

        self._engine_count += 1
        threading.Thread(target=run_engine, name="engine", daemon=True).start()
        relaying = asyncio.create_task(relay())
        try:
            async for message in websocket:
                if message.type == WSMsgType.TEXT:
                    incoming.put(message.data)
        finally:
            self._engine_count -= 1
            incoming.put("stop\nquit")
            incoming.put(None)
            relaying.cancel()
        return websocket


def _lines_of(message: str) -> list[Received]:
    now = time.monotonic()
    lines = map(str.strip, re.split("[\r\n]", message))
    return [Received(line, now) for line in lines if line]


def _file_handler(file: Path) -> Handler:
    body, kind = file.read_bytes(), _CONTENT_TYPES[file.suffix]

    async def send(_: web.Request) -> web.Response:
        return web.Response(body=body, content_type=kind, charset="utf-8", headers=_HEADERS)

    return send


def _listen(port: int | None) -> socket.socket:
    if port is None:
        for usual in USUAL_PORTS:
            with contextlib.suppress(OSError):
                return socket.create_server(("127.0.0.1", usual))
    try:
        return socket.create_server(("127.0.0.1", port or 0))
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise InputError(f"cannot listen on port {port}: {cause}; try another --port") from None


def serve(menu: Menu, port: int | None, opens_browser: bool) -> None:
    """Serve until Ctrl-C."""
    listener = _listen(port)
    address = f"http://127.0.0.1:{listener.getsockname()[1]}/"

    def announce(_: str) -> None:
        print(f"The board is at {address} (Ctrl-C stops it)", flush=True)
        if port is None and listener.getsockname()[1] != USUAL_PORTS[0]:
            print(
                f"Port {USUAL_PORTS[0]} is in use. The browser shows the games that you kept there"
                " only on that port.",
                flush=True,
            )
        if opens_browser:
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()

    site = Site(menu)
    web.run_app(site.application, sock=listener, print=announce, shutdown_timeout=0.1)
    os._exit(0)  # at once: engines may be inside compiled code
