"""The groups of settings that the commands which work for long have in common."""

from ...base.arguments import argument
from ...base.errors import UsageError
from ...base.results import Listener, Notify, OnProgress
from ...base.settings import ANYTHING, POSITIVE, SEED, SWITCH, Settings, setting, whole_from
from ...games.registry import GameSource, load_game
from ...search.settings import GAME_HELP
from . import ClusterSource, open_workers
from .jobs import Workers, usable_cores

CONCURRENCY = whole_from(1, 4096)


class GameSettings(Settings):
    game: GameSource = setting(ANYTHING, GAME_HELP, kw_only=False)

    def check(self) -> None:
        self.loaded_game = load_game(self.game)


class Seeding(Settings):
    seed: int | None = setting(SEED, "default: a fresh one", default=None)


class Budgeting(Settings):
    minutes: float | None = setting(POSITIVE, "go on for so long", default=None, metavar="M")
    games: int | None = setting(whole_from(1), "or for so many games", default=None)

    def check(self) -> None:
        if self.games and self.minutes:
            raise UsageError(f"give {argument('games')} or {argument('minutes')}, not both")


class Concurrency(Settings):
    concurrency: int | None = setting(CONCURRENCY, "default: all cores", default=None)


class Clustering(Concurrency):
    cluster: ClusterSource | None = setting(
        ANYTHING, "run on this Dask scheduler's workers", default=None, metavar="ADDRESS"
    )

    def workers(self, isolated: bool = False) -> Workers:
        """By default, a job for each core, or for each thread of the cluster."""
        is_default = self.concurrency is None and self.cluster is None
        count = usable_cores() if is_default else self.concurrency
        return open_workers(count, self.cluster, isolated)


class Forcing(Settings):
    """For a command that writes, which must call `claim_output` for each of its outputs."""

    force: bool = setting(
        SWITCH, "replace even an input, a read-only file, or a file of another kind", default=False
    )


class Reporting(Settings):
    progress: OnProgress | None = setting(ANYTHING, None, default=None)
    notify: Notify | None = setting(ANYTHING, None, default=None)

    def check(self) -> None:
        self.listener = Listener(self.progress, self.notify)
