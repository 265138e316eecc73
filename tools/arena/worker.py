"""A match's worker: it starts the engines once, and then plays any game that it is given."""

import contextlib
import datetime
import functools
import json
import random
import time
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ...base.errors import error_context
from ...base.seeding import seeded_globals
from ...evaluators.registry import evaluator_names, runs_as_python
from ...games.game import AnyGame
from ...games.records.jsonl import result_fields, to_json
from ...games.records.record import PLAYER_TAGS, Record
from ...games.registry import load_game
from ...games.rules import rules_of
from ...games.state import State
from ...search.agent import Agent
from ...search.limits import Limits
from ..parallel.portable import PortableSpec
from .engine_config import EngineConfig
from .openings import BALANCED, Opening, OpeningJudge
from .players import AgentPlayer, ExternalPlayer, InternalPlayer, MatchPlayer, stable_hash
from .referee import CompiledGame, Referee
from .results import GameSummary
from .settings import RefereeSettings

_MAX_LOG_SIZE = 4 << 20  # characters of a game's log, for each engine and each kind of line


class GameJob(NamedTuple):
    id: int
    round: int  # from 0; its games share an opening
    players: tuple[int, int]
    opening: Opening


class FinishedGame(NamedTuple):
    summary: GameSummary
    record: str  # a JSON line
    reason: str  # why it ended
    log: str
    warnings: list[str]  # about the engines; the same with each game


class MatchWorker:
    def __init__(
        self, settings: RefereeSettings, engines: Sequence[EngineConfig], keeps_log: bool
    ) -> None:
        self._seed, self._adjudication = settings.seed, settings.adjudication
        self._is_balanced = settings.openings == BALANCED
        self._engines, self._keeps_log = list(engines), keeps_log
        self._portable_game = PortableSpec.of(settings.game)
        self._evaluators = [evaluator_of(it, settings.loaded_game) for it in engines]
        self._agents = [agent_of(it) for it in engines]
        self._players: list[MatchPlayer] = []
        self._log: list[str] = []
        self._logged: dict[tuple[str, str], int] = {}
        self._began, self._round = 0.0, -1
        game = settings.loaded_game
        self.calls_python = any(runs_as_python(it.spec, game) for it in self._evaluators)

    def play(self, job: GameJob) -> FinishedGame:
        self._began = time.monotonic()
        if not self._players:
            self._start_players()
        if job.round != self._round:
            self._opening = self._play_opening(job)
            self._opening_moves = [it.last_move_text for it in self._opening.history()[1:]]
            self._round = job.round
        players = [self._players[player] for player in job.players]
        referee = Referee(players, self._opening, self._adjudication)
        seed = f"{self._seed} {job.id}"
        with seeded_globals(seed) if self.calls_python else contextlib.nullcontext():
            result = referee.play(seed, self._compiled)
        tags = {
            **{tag: player.config.name for tag, player in zip(PLAYER_TAGS, players, strict=True)},
            "date": f"{datetime.date.today():%Y.%m.%d}",
            "round": str(job.id),
            **dict(job.opening.tags),
            **_engine_tags(self._game, players),
        }
        # What `to_json` would give. A `Record` of the whole game would slow a quick match.
        fields = _first_fields(self._game, job.opening.fen).copy()
        fields |= {"moves": self._opening_moves + referee.texts, **result_fields(result)}
        fields |= {"tags": tags} | ({"comments": referee.comments} if referee.comments else {})
        summary = GameSummary(
            job.id,
            job.players,
            result.winner,
            referee.fault,
            fingerprint_of(fields),
            (referee.seconds[0], referee.seconds[1]),
            (referee.moves[0], referee.moves[1]),
        )
        log, self._log, self._logged = self._log, [], {}
        warnings = [f"engine {it.config.name}: {text}" for it in players for text in it.warnings]
        return FinishedGame(summary, json.dumps(fields), result.reason, "".join(log), warnings)

    def change_options(self, options: Sequence[Mapping[str, str]]) -> None:
        """Each engine's, between games. Our own is made anew, and an outside one is told."""
        if not self._players:
            self._start_players()
        for number, (player, changed) in enumerate(zip(self._players, options, strict=True)):
            self._engines[number] = player.config.with_options(changed)
            with error_context(f"engine {player.config.name}"):
                if isinstance(player, ExternalPlayer):
                    player.change_options(changed)
                else:
                    self._players[number] = self._start_player(number)
                    player.close()
        self._seat_players()

    def _seat_players(self) -> None:
        rules = self._adjudication
        needs_referee = rules.win or rules.draw or rules.resign  # to see each move's score
        self._compiled.seat(() if needs_referee else self._players)

    def _play_opening(self, job: GameJob) -> State:
        rng = random.Random(f"{self._seed} {job.round}")
        if self._is_balanced and job.opening.random_plies:
            return self._judge.balanced(job.opening, rng)
        return job.opening.play(self._game, rng)

    @functools.cached_property
    def _judge(self) -> OpeningJudge:
        return OpeningJudge(self._game)

    def _start_players(self) -> None:
        self._game = load_game(self._portable_game.local_spec())
        rules_of(self._game).call.compile()
        self._compiled = CompiledGame(self._game)
        try:
            for number, engine in enumerate(self._engines):
                with error_context(f"engine {engine.name}"):
                    self._players.append(self._start_player(number))
            self._seat_players()
        except BaseException:
            self.close()
            raise

    def _start_player(self, number: int) -> MatchPlayer:
        engine = self._engines[number]
        log = functools.partial(self._log_line, engine.name) if self._keeps_log else None
        if engine.command:
            return ExternalPlayer(engine, self._game, log)
        if engine.agent:
            agent = Agent(self._agents[number].local_spec(), self._portable_game.local_spec())
            return AgentPlayer(engine, agent, log)
        evaluator = self._evaluators[number].local_spec()
        options = engine.player_options(self._game) | {"Evaluator": evaluator}
        return InternalPlayer(engine, options, log)

    def _log_line(self, name: str, mark: str, line: str) -> None:
        before = self._logged.get((name, mark), 0)
        if before < _MAX_LOG_SIZE:
            entry = f"{time.monotonic() - self._began:8.3f} {name} {mark} {line}\n"
            self._logged[name, mark] = before + len(entry)
            self._log.append(entry)
            if before + len(entry) >= _MAX_LOG_SIZE:
                self._log.append(f"(further `{name} {mark}` lines are left out)\n")

    def close(self) -> None:
        while self._players:
            self._players.pop().close()


@functools.lru_cache(maxsize=1)
def _first_fields(game: AnyGame, fen: str | None) -> dict[str, Any]:
    fields = to_json(Record(State.start(game, fen)))
    return {key: fields[key] for key in ("version", "game", "fen")}


def fingerprint_of(fields: Mapping[str, Any]) -> int:
    """A hash of a record's first position and moves."""
    return stable_hash(" ".join([fields["fen"], *fields["moves"]]))


def _engine_tags(game: AnyGame, players: Sequence[MatchPlayer]) -> dict[str, str]:
    """Time controls that differ get a tag each, as Cute Chess writes them."""
    tags = {}
    controls = [_time_control(player.config.limits) for player in players]
    for side, player, control in zip(game.sides, players, controls, strict=True):
        owner = "" if controls[0] == controls[1] else side.title()
        tags[f"{owner}TimeControl"] = control
        if player.engine_name:
            tags[f"{side.title()}Engine"] = player.engine_name
    return dict(sorted(tags.items()))


def _time_control(limits: Limits) -> str:
    """PGN's TimeControl tag. For a time per move, which PGN lacks, it follows Cute Chess."""
    if limits.clock is None:
        return "-" if limits.movetime is None else f"{limits.movetime:.12g}/move"
    moves = f"{limits.moves_to_go}/" if limits.moves_to_go else ""
    increment = f"+{limits.increment:.12g}" if limits.increment else ""
    return f"{moves}{limits.clock:.12g}{increment}"


def evaluator_of(engine: EngineConfig, game: AnyGame) -> PortableSpec:
    is_ours = not (engine.command or engine.agent)
    source = engine.evaluator or engine.options.get("Evaluator", "auto")
    return PortableSpec.of(source if is_ours else "auto", ["auto", *evaluator_names(game)])


def agent_of(engine: EngineConfig) -> PortableSpec:
    return PortableSpec.of(engine.agent)
