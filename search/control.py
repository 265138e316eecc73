"""Steers one search from other threads: stop, ponder hit and the deadline."""

import math
import threading
import time
from collections.abc import Callable

from .time_management import Deadlines


class Control:
    def __init__(self, pondering: bool = False, began: float | None = None) -> None:
        """`began` is when the controller's clock started, on the scale of `time.monotonic`."""
        self.began = time.monotonic() if began is None else began
        self.pondering = pondering
        self.halted = False  # the search must return now
        self.stopped = False  # and it is the controller that said so
        self._clock_started = self.began
        self._budget = Deadlines(math.inf, math.inf)
        self._on_halt: list[Callable[[], None]] = []
        self._timer: threading.Timer | None = None
        # Taken directly: Ctrl-C inside a `Condition`'s own `with` could leave it taken.
        self._lock = threading.RLock()
        self._changed = threading.Condition(self._lock)

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self.began

    @property
    def budget_used(self) -> float:
        """1 or more once the soft deadline has passed."""
        if self.pondering:
            return 0
        return (time.monotonic() - self._clock_started) / max(self._budget.soft, 1e-9)

    def stop(self) -> None:
        with self._lock:
            self.stopped = True
            self.halt()
            self._changed.notify_all()

    def ponder_hit(self) -> None:
        """The expected move was played, so the clock starts now."""
        with self._lock:
            if self.pondering:
                self.pondering = False
                self._clock_started = time.monotonic()
                self._start_timer()
                self._changed.notify_all()

    def restart_clock(self) -> None:
        self.began = self._clock_started = time.monotonic()

    def set_budget(self, budget: Deadlines) -> None:
        with self._lock:
            self._budget = budget
            self._start_timer()

    def on_halt(self, callback: Callable[[], None]) -> None:
        """Have `callback` called, from any thread, when the search must return."""
        with self._lock:
            self._on_halt.append(callback)
            if self.halted:
                callback()

    def halt(self) -> None:
        with self._lock:
            self.halted = True
            for callback in self._on_halt:
                callback()

    def finish(self, infinite: bool = False) -> None:
        """The search has returned. Sleep for as long as the controller wants no answer."""
        with self._lock:
            self._on_halt.clear()  # a late timer must not halt the next search
            self._changed.wait_for(lambda: self.stopped or not (infinite or self.pondering))
            if self._timer:
                self._timer.cancel()
                self._timer = None  # it refers back to us, which would leave garbage at each move

    def _start_timer(self) -> None:
        if self.pondering or self._budget.hard == math.inf:
            return
        left = self._clock_started + self._budget.hard - time.monotonic()
        # Half a millisecond is no delay, and buys a move that is better than the first legal one.
        self._timer = threading.Timer(min(max(left, 0.0005), threading.TIMEOUT_MAX), self.halt)
        self._timer.daemon = True
        self._timer.start()
