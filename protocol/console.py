"""The engine's own standard input and output, as whole lines."""

import codecs
import contextlib
import json
import os
import re
import select
import sys
import threading
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ..base.stdin import take_stdin

MAX_LINE = 1 << 20
_READ_SIZE = 1 << 16
_ATOMIC_WRITE = 4096  # after a read this long, more of the same write may follow


class Received(NamedTuple):
    text: str  # only the start of a line that is too long
    arrival: float  # on the scale of `time.monotonic`; the same for lines sent together
    is_too_long: bool = False


def read_batches(read: Callable[[int], bytes]) -> Iterator[list[Received]]:
    """The lines of each read, until the end of input. `json` detects UTF-8, -16 or -32.

    Blank lines are dropped, but one that comes alone gives an empty batch.
    """
    decoder, partial, is_too_long, line_has_ended = None, "", False, False
    arrival, continues = 0.0, False
    while True:
        data = read(_READ_SIZE)
        now = time.monotonic()
        arrival = arrival if continues and now - arrival < 0.2 else now
        continues = len(data) >= _ATOMIC_WRITE
        decoder = decoder or codecs.getincrementaldecoder(json.detect_encoding(data))("replace")
        decoded = decoder.decode(data, final=not data)
        *pieces, rest = re.split(r"[\r\n]", decoded)
        batch = []
        for piece in pieces if data else [*pieces, rest]:
            text = partial if is_too_long else partial + piece
            is_too_long = is_too_long or len(text) > MAX_LINE
            text = (text[:80] if is_too_long else text).lstrip("\ufeff").strip()
            if text:
                batch.append(Received(text, arrival, is_too_long))
            partial, is_too_long = "", False
        if not is_too_long:
            partial += rest
            is_too_long = len(partial) > MAX_LINE
        if batch or (pieces and line_has_ended):  # and not for the second half of a CRLF
            yield batch
        line_has_ended = decoded.endswith("\n")
        if not data:
            return


class Console:
    """Unbuffered, so nothing waits for a flush. The process exits when its output is closed."""

    def __init__(self) -> None:
        self._writing = threading.Lock()
        # As a file object, a Windows console gives UTF-8 whatever its code page.
        self._input = open(take_stdin(), "rb", buffering=0)  # noqa: SIM115 - open until we exit
        # Whatever a plug-in prints, even from C or a child process, must stay out of the protocol.
        self._output = os.dup(1)
        with contextlib.suppress(OSError):  # we may have been started with no stderr
            os.dup2(2, 1)
        sys.stdout = sys.stderr
        self.batches = read_batches(self._read)
        if hasattr(select, "poll"):  # elsewhere, the next write notices
            threading.Thread(target=_exit_when_closed, args=(self._output,), daemon=True).start()

    def write(self, text: str) -> None:
        """Write all of `text`, with no other thread's output in between."""
        data = text.encode(errors="replace")
        with self._writing:
            try:
                while data:
                    data = data[os.write(self._output, data) :]
            except OSError:
                os._exit(0)

    def _read(self, size: int) -> bytes:
        try:
            return self._input.read(size) or b""
        except OSError:
            return b""


def _exit_when_closed(output: int) -> None:
    watcher = select.poll()
    watcher.register(output, 0)  # errors and hang-ups are always reported
    if any(events & (select.POLLERR | select.POLLHUP) for _, events in watcher.poll()):
        os._exit(0)
