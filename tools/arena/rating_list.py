"""`anyply.ratings`: puts the players of match folders and record files on one scale."""

import ast
import collections
import contextlib
import math
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, cast

from ...base.arguments import FileName, argument, file_names, wrong_value
from ...base.errors import InputError, UsageError, brief, counted, error_context, usage_errors
from ...base.files import user_path
from ...base.outputs import has_content
from ...base.results import Fields, Summary
from ...base.settings import ANYTHING, Kind, library_function, setting
from ...games.game import AnyGame, GameDefinition
from ...games.records.formats import read_headers
from ...games.records.record import PLAYER_TAGS, RecordEntry
from ...games.registry import GameSource, load_game, split_spec
from ..parallel.settings import Reporting
from .ratings import MAX_PLAYERS, Rating, Ratings, fit_ratings
from .report import aligned, result_lines
from .results import GameSummary, Results, Scoreboard, Standings
from .statistics import Sprt
from .store import RECORDS_NAME, STORE_NAME, MatchStore, MatchTerms

_ERRORS_SHOWN = 5
_GAMES_BETWEEN_UPDATES = 1000
# After a verdict, only the games that were under way are stored. Judging each pair is slow.
_MAX_GAMES_AFTER_VERDICT = 1000


def _anchor(name: str, given: Any) -> tuple[str, float]:
    with contextlib.suppress(TypeError, ValueError):
        if isinstance(given, Mapping):
            (given,) = given.items()
        player, elo = given.rsplit("=", 1) if isinstance(given, str) else given
        if math.isfinite(float(elo)):
            return str(player).strip(), float(elo)
    raise wrong_value(name, "a name and its rating, as in stockfish=3000", given)


class RatingSettings(Reporting):
    sources: FileName | Sequence[FileName] = setting(
        Kind(file_names, {"nargs": "+", "metavar": "SOURCE"}),
        "a match's folder, a record file, or - for stdin",
        kw_only=False,
        is_bare=True,
    )
    anchor: str | Mapping[str, float] | tuple[str, float] | None = setting(
        Kind(_anchor, {"metavar": "NAME=ELO"}), "default: the mean is 0", default=None
    )
    game: "GameSource | None" = setting(ANYTHING, "for records that do not name it", default=None)

    def check(self) -> None:
        self.loaded_game = None if self.game is None else load_game(self.game)
        anchor = cast(tuple[str | None, float], self.anchor or (None, 0))
        self.anchor_name: str | None = anchor[0]
        self.anchor_elo: float = anchor[1]
        if not self.sources:
            raise InputError(f"{argument('sources')} is empty; give a match's folder or a file")


class RatedEngine(Fields):
    name: str
    games: int
    score: float
    elo: float
    elo_low: float
    elo_high: float
    group: int  # from 1; ratings compare only within a group


class RatingList(Summary):
    game: str
    games: int
    engines: list[RatedEngine]  # best first
    groups: list[list[str]]  # the largest first
    advantage: Fields | None  # of the first move: `elo`, `elo_low` and `elo_high`


def rate(settings: RatingSettings) -> RatingList:
    """Rate the players of match folders and record files on one scale, by their names.

    `anchor` is one player's rating, such as {"stockfish": 3000}; without it the mean is 0.
    """
    tally = _Tally(settings)
    tally.read(file_names("sources", settings.sources))
    names = {name for pairing in tally.pairings for name in pairing}
    if not names:
        raise InputError("there is no game with two players' names and a result")
    if len(names) > MAX_PLAYERS:
        raise InputError(f"there are over {MAX_PLAYERS:,} players; give fewer games at once")
    if settings.anchor_name is not None and settings.anchor_name not in names:
        known = brief(", ".join(sorted(names)), 400)
        cause = f"{argument('anchor')} names '{brief(settings.anchor_name)}', who has no games"
        raise UsageError(f"{cause}; the players are {known}")
    fitted = fit_ratings(tally.pairings, settings.anchor_name)
    engines = _rated_engines(tally.pairings, fitted, settings)
    groups = collections.defaultdict(list)
    for engine in engines:
        groups[engine.group].append(engine.name)
    found = RatingList(
        game=tally.game_name,
        games=sum(results.games for results in tally.pairings.values()),
        engines=engines,
        groups=[groups[number] for number in sorted(groups)],
        advantage=Fields(_interval(fitted.advantage)) if fitted.advantage else None,
    )
    if len(found.groups) > 1:
        named = "; ".join(brief(", ".join(group)) for group in found.groups)
        settings.listener.say(f"warning: these groups never met: {brief(named, 400)}")
    lines = [*result_lines(tally.only_match), ""] if tally.only_match else []
    return found.described("\n".join([*lines, *_lines(found)]))


ratings = library_function("ratings", RatingSettings, rate)


class _StoredMatch(NamedTuple):
    source: str
    terms: MatchTerms
    board: Scoreboard
    games: list[GameSummary]  # that count


class _Tally:
    """Adds up the sources' games by the players' names."""

    def __init__(self, settings: RatingSettings) -> None:
        self.pairings: dict[tuple[str, str], Results] = collections.defaultdict(Results)
        self.only_match: Scoreboard | None = None
        self._game, self._listener = settings.loaded_game, settings.listener
        self.game_name = self._game.name if self._game else ""
        self._skipped = collections.Counter[str]()

    def read(self, sources: Sequence[str]) -> None:
        with usage_errors():
            places = {os.path.realpath(place): place for place in map(_place_of, sources)}
        folders = [place for place in places.values() if os.path.isdir(place)]
        matches = [self._read_match(folder) for folder in folders]
        self._add_matches(matches)
        if matches and len(places) == 1:
            self.only_match = matches[0].board
        for file in places.values():
            if file not in folders:
                self._add_records(file)
        for cause, count in self._skipped.items():
            self._listener.say(f"warning: skipped {counted(count, 'game')} {cause}")

    def _check_game(self, name: str, source: str) -> None:
        self.game_name = self.game_name or name
        if name and name.lower() != self.game_name.lower():
            cause = f"{brief(source, 200)} has games of {brief(name)}"
            raise InputError(f"{cause}, not of {self.game_name}; rate each game by itself")

    def _read_match(self, folder: str) -> _StoredMatch:
        store = MatchStore(Path(folder, STORE_NAME), game=None)
        assert store.terms
        if store.damaged or not store.is_sound:
            self._listener.say(f"warning: skipped the damaged games in {folder}")
        board = _scoreboard(store.terms, max(store.summaries, default=0), self._game)
        self._check_game(split_spec(board.spec)[0], folder)
        games = []
        for game_id in sorted(store.summaries):
            games.append(store.summaries[game_id])
            board.standings.add(games[-1])
            if len(store.summaries) - len(games) < _MAX_GAMES_AFTER_VERDICT:
                board.judge()
            if board.verdict:
                break
        return _StoredMatch(folder, store.terms, board, games)

    def _add_matches(self, matches: Sequence[_StoredMatch]) -> None:
        """All in one table, so that a pair which another folder repeats narrows no interval."""
        seen: dict[str, tuple[str, dict[str, str]]] = {}
        for match in matches:
            for player, name in enumerate(match.board.names):
                keys = match.terms.keys_of(player)
                source, first_keys = seen.setdefault(name, (match.source, keys))
                if keys != first_keys:
                    self._listener.say(
                        f"warning: {name} has other settings in {match.source} than in {source},"
                        " but is rated as one engine"
                    )
        names = sorted(seen)
        standings = Standings(len(names))
        for match in matches:
            places = [names.index(name) for name in match.board.names]
            for game in match.games:
                first, second = game.players
                standings.add(game._replace(players=(places[first], places[second])))
        for (one, other), results in standings.pairings.items():
            self.pairings[names[one], names[other]] = results

    def _add_records(self, file: str) -> None:
        for number, entry in enumerate(self._headers(file), 1):
            if number % _GAMES_BETWEEN_UPDATES == 0:
                self._listener.update(f"reading {file}", number, None)
            try:
                entry = entry if entry.outcome and entry.tags else _read_in_full(entry)
            except InputError as error:
                self._skipped["that cannot be read"] += 1
                if self._skipped["that cannot be read"] <= _ERRORS_SHOWN:
                    self._listener.say(f"warning: {brief(file, 200)}, game {number}: {error}")
                continue
            self._check_game(entry.game_name, file)
            first, second = (entry.tags.get(tag, "").strip() for tag in PLAYER_TAGS)
            if entry.outcome is None:
                self._skipped["with no result"] += 1
            elif first in ("", "?") or second in ("", "?"):
                self._skipped["without both players' names"] += 1
            elif first == second:
                self._skipped["of a player against itself"] += 1
            elif first < second:
                self.pairings[first, second].add(0, entry.outcome.winner)
            else:
                self.pairings[second, first].add(1, entry.outcome.winner)

    def _headers(self, file: str) -> Iterator[RecordEntry]:
        with error_context(brief(file, 200)):
            yield from read_headers(file, self._game)


def _place_of(source: str) -> str:
    """The folder of a match that has a store, or else a record file."""
    path = user_path(source)
    folder = path.parent if path.name in (STORE_NAME, RECORDS_NAME) else path
    if folder.is_dir() and has_content(folder / STORE_NAME):
        return str(folder)
    if path.is_dir() and not (path / RECORDS_NAME).exists():
        raise InputError(f"{brief(source, 200)} is no match's folder; name the record files in it")
    if source != "-" and not path.exists():
        raise InputError(f"there is no file or folder {brief(source, 200)}")
    return str(path / RECORDS_NAME) if path.is_dir() else source


def _scoreboard(terms: MatchTerms, last_id: int, game: AnyGame | None) -> Scoreboard:
    settings, schedule = terms.settings, terms.schedule.as_played(last_id)
    with contextlib.suppress(InputError):  # a user's game may not be loaded
        game = load_game(settings["--game"], trusted=False)
    return Scoreboard(
        settings["--game"],
        (game or GameDefinition).sides,
        terms.names[: schedule.engines],
        schedule,
        int(settings["--seed"]),
        Sprt(*ast.literal_eval(settings["--sprt"])) if "--sprt" in settings else None,
        float(settings["--until-clear"]) if "--until-clear" in settings else None,
    )


def _read_in_full(entry: RecordEntry) -> RecordEntry:
    record = entry.read()
    return entry._replace(tags=record.tags, game_name=record.game.name, outcome=record.result)


def _interval(rating: Rating, base: float = 0) -> dict[str, float]:
    elo = base + rating.elo
    found = {"elo": elo, "elo_low": elo - rating.error, "elo_high": elo + rating.error}
    return {name: round(value, 6) for name, value in found.items()}


def _rated_engines(
    pairings: Mapping[tuple[str, str], Results], fitted: Ratings[str], settings: RatingSettings
) -> list[RatedEngine]:
    games, points = collections.Counter[str](), collections.defaultdict[str, float](float)
    for (one, other), results in pairings.items():
        games.update({one: results.games, other: results.games})
        points[one] += results.wins + results.draws / 2
        points[other] += results.losses + results.draws / 2
    sizes = collections.Counter(rating.group for rating in fitted.values())
    numbers = {group: number for number, (group, _) in enumerate(sizes.most_common(), 1)}
    anchored = None if settings.anchor_name is None else fitted[settings.anchor_name].group
    engines = [
        RatedEngine(
            name=name,
            games=games[name],
            score=round(points[name] / games[name], 6),
            **_interval(rating, settings.anchor_elo if rating.group == anchored else 0),
            group=numbers[rating.group],
        )
        for name, rating in fitted.items()
    ]
    return sorted(engines, key=lambda engine: (-engine.elo, engine.name))


def _lines(found: RatingList) -> Iterator[str]:
    yield f"{counted(len(found.engines), 'player')}, {counted(found.games, 'game')}"
    by_name = {engine.name: engine for engine in found.engines}
    for number, names in enumerate(found.groups, 1):
        if len(found.groups) > 1:
            yield f"group {number}, which never met the others, and so has a scale of its own:"
        rows = [["", "", "games", "score", "Elo", "95% from", "to"]]
        for rank, name in enumerate(names, 1):
            it = by_name[name]
            elos = [str(round(elo)) for elo in (it.elo, it.elo_low, it.elo_high)]
            rows.append([str(rank), brief(name), str(it.games), f"{it.score:.1%}", *elos])
        yield from aligned(rows)
    if found.advantage:
        advantage = "{elo:+.0f} Elo (95%: {elo_low:+.0f} to {elo_high:+.0f})"
        yield f"the first move is worth {advantage.format(**found.advantage)}"
    else:
        yield "these games cannot tell the first move's advantage from strength; it is taken as 0"
