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
from pathlib import Path

import filelock

from ..build import BuildJob
from ..cache import evict, read_entry, write_entry
from ..fingerprint import Fingerprint

_LOCK_TIMEOUT = 300  # seconds; after that, compile without the lock


def main() -> None:
    gc.disable()  # the process is short-lived, and collection would take a fifth of its time
    warnings.simplefilter("ignore")
    answer = os.fdopen(os.dup(1), "wb")
    sys.stdout = sys.stderr  # a plug-in's imports may print
    jobs: list[BuildJob] = pickle.load(sys.stdin.buffer)
    try:
        for job in jobs:
            with _lock(job.path):
                compiled = read_entry(job.path) or _compile(job)
            answer.write(base64.b64encode(compiled) + b"\n")
            answer.flush()
    except Exception as error:
        reason = (
            str(error)
            if type(error) is RuntimeError
            else " ".join(traceback.format_exc(limit=-3).split())
        )
        print(reason, file=sys.stderr, flush=True)
        os._exit(1)
    evict()
    os._exit(0)


def _compile(job: BuildJob) -> bytes:
    from .link import compile_object

    function, arguments = pickle.loads(job.packed)
    fingerprint = Fingerprint(function, arguments).text
    compiled = compile_object(function, arguments)
    if fingerprint != job.fingerprint:
        raise RuntimeError("the source changed after this program started; start it again")
    write_entry(job.path, compiled)
    return compiled


def _lock(path: Path | None) -> contextlib.ExitStack:
    """Lock the cache entry, so that of several engines that start together only one compiles."""
    held = contextlib.ExitStack()
    if path:
        with contextlib.suppress(OSError, NotImplementedError):
            path.parent.mkdir(parents=True, exist_ok=True)
            held.enter_context(filelock.FileLock(path.with_suffix(".lock"), _LOCK_TIMEOUT))
    return held
