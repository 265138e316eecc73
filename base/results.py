"""What the public functions give back: their results, and their progress on the way."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TypeAlias

from .arguments import wrong_value


class Fields(dict[str, Any]):
    """A record whose keys are also attributes. As a dict, it suits `json` and pandas as it is.

    A subclass only annotates the keys, and may give `__str__` a summary for people.
    """

    if not TYPE_CHECKING:  # so that a type checker knows only the annotated keys

        def __getattr__(self, name):
            if name not in self:
                known = ", ".join(self)
                raise AttributeError(f"{type(self).__name__} has no '{name}'; it has {known}")
            return self[name]

    def __dir__(self) -> list[str]:
        return [*self, *super().__dir__()]

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in self.items())
        return f"{type(self).__name__}({fields})"


class Summary(Fields):
    """A result that prints as its subcommand prints it, in a notebook too."""

    _text = ""

    def described(self, text: str) -> Self:
        self._text = text
        return self

    def __str__(self) -> str:
        return self._text

    def _repr_pretty_(self, printer: Any, _: bool) -> None:
        printer.text(self._text)


class Progress(NamedTuple):
    task: str  # such as "playing"; one call may go through several
    done: float  # games, or seconds under a limit of time
    total: float | None
    note: str = ""

    def __str__(self) -> str:
        total = f" of {self.total:,.0f}" if self.total else ""
        return f"{self.task}: {self.done:,.0f}{total}  {self.note}".rstrip()


OnProgress: TypeAlias = Callable[[Progress], object]
Notify: TypeAlias = Callable[[str], object]


class Listener:
    """A public function's arguments `progress` and `notify`. Either may be None."""

    def __init__(self, progress: OnProgress | None = None, notify: Notify | None = None) -> None:
        for name, callback in ("progress", progress), ("notify", notify):
            if callback is not None and not callable(callback):
                raise wrong_value(name, "a function, such as print", callback)
        self._progress, self._notify = progress, notify

    @property
    def wants_progress(self) -> bool:
        """For a caller whose note is costly."""
        return self._progress is not None

    def update(self, task: str, done: float, total: float | None, note: str = "") -> None:
        if self._progress is not None:
            self._progress(Progress(task, done, total, note))

    def say(self, line: str) -> None:
        if self._notify is not None:
            self._notify(line)


class WorkInterrupt(KeyboardInterrupt):
    """Ctrl-C, with the result of the games so far."""

    def __init__(self, result: Summary) -> None:
        super().__init__()
        self.result = result
