"""The compiler process: jobs on stdin; their object files on stdout and in the cache.

It stops at the first job that fails, and gives the reason on stderr.
"""

import base64
import contextlib
import gc
import os
import pickle
import sys
import traceback
import warnings
from collections.abc import Iterator
from pathlib import Path

import filelock

from ..cache import Compiled, read_cached
from ..fingerprint import fingerprint

_LOCK_TIMEOUT = 300  # seconds; after that, compile without the lock


def main() -> None:
    gc.disable()  # the process is short-lived, and collection would take a fifth of its time
    warnings.simplefilter("ignore")
    answer = os.fdopen(os.dup(1), "wb")
    sys.stdout = sys.stderr  # a plug-in's imports may print
    sys.path[:], jobs = pickle.load(sys.stdin.buffer)
    try:
        for path, expected, job in jobs:
            with _locked(path):
                compiled = read_cached(path) or _compile(job, expected, path)
            answer.write(base64.b64encode(compiled.to_bytes()) + b"\n")
            answer.flush()
    except Exception as error:
        reason = str(error) if type(error) is RuntimeError else traceback.format_exc(limit=-3)
        print(reason, file=sys.stderr, flush=True)
        os._exit(1)
    os._exit(0)


def _compile(job: bytes, expected: str, path: Path) -> Compiled:
    from .link import compile_object

    function, arguments = pickle.loads(job)
    if fingerprint(function, arguments) != expected:
        raise RuntimeError("the source changed after this program started; start it again")
    compiled = compile_object(function, arguments)
    partial = path.with_suffix(f".{os.getpid()}.tmp")
    with contextlib.suppress(OSError):  # with no cache to write to, each start compiles
        try:
            partial.write_bytes(compiled.to_bytes())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    return compiled


@contextlib.contextmanager
def _locked(path: Path) -> Iterator[None]:
    """Lock the cache entry, so that of several engines that start together only one compiles."""
    with contextlib.ExitStack() as held:
        with contextlib.suppress(OSError, NotImplementedError):
            path.parent.mkdir(parents=True, exist_ok=True)
            held.enter_context(filelock.FileLock(path.with_suffix(".lock"), _LOCK_TIMEOUT))
        yield
