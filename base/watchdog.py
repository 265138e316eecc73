"""On POSIX, kills the process groups whose parent has died, even by SIGKILL.

The parent runs this file as a script, and writes `+PID` and `-PID` as its groups start and end.
The end of that input means that the parent is gone.
"""

import contextlib
import os
import signal
import sys


def kill_group(leader: int) -> None:
    with contextlib.suppress(OSError):
        os.killpg(leader, signal.SIGKILL)


def main() -> None:
    leaders: set[int] = set()
    for line in sys.stdin:
        if line.startswith("+"):
            leaders.add(int(line[1:]))
        else:
            leaders.discard(int(line[1:]))
    for leader in leaders:
        kill_group(leader)


if __name__ == "__main__":
    main()
