"""Serves the page, and runs an engine for each of its WebSockets."""

import asyncio
import contextlib
import os
import queue
import re
import socket
import threading
import webbrowser
from pathlib import Path

from aiohttp import WSMsgType, web
from aiohttp.typedefs import Handler

from ..base.errors import InputError
from ..protocol.console import MAX_LINE, read_batches
from .menu import Menu
from .session import BoardServer

_MAX_ENGINES = 64  # a browser tab uses four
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
        self._menu, self._engine_count = menu, 0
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
        websocket = web.WebSocketResponse(max_msg_size=2 * MAX_LINE, compress=False)
        await websocket.prepare(request)
        loop = asyncio.get_running_loop()
        incoming, outgoing = queue.SimpleQueue[bytes](), asyncio.Queue[str | None]()

        def write(text: str | None) -> None:
            loop.call_soon_threadsafe(outgoing.put_nowait, text)

        def run_engine() -> None:
            BoardServer(write, self._menu).serve(read_batches(lambda _: incoming.get()))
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
                    incoming.put(message.data.encode() + b"\n")
        finally:
            self._engine_count -= 1
            incoming.put(b"stop\nquit\n")
            incoming.put(b"")
            relaying.cancel()
        return websocket


def _file_handler(file: Path) -> Handler:
    body, kind = file.read_bytes(), _CONTENT_TYPES[file.suffix]

    async def send(_: web.Request) -> web.Response:
        return web.Response(body=body, content_type=kind, charset="utf-8", headers=_HEADERS)

    return send


def serve(menu: Menu, port: int, opens_browser: bool) -> None:
    """Serve until Ctrl-C."""
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise InputError(f"cannot listen on port {port}: {cause}; try another --port") from None
    address = f"http://127.0.0.1:{listener.getsockname()[1]}/"

    def announce(_: str) -> None:
        print(f"The board is at {address} (Ctrl-C stops it)", flush=True)
        if opens_browser:
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()

    site = Site(menu)
    web.run_app(site.application, sock=listener, print=announce, shutdown_timeout=0.1)
    os._exit(0)  # at once: engines may be inside compiled code
