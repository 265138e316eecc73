"""A match's openings: random moves, which may be balanced, the start, or a book's entries."""

import bisect
import contextlib
import functools
import math
import random
import re
import statistics
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ...base.arguments import argument
from ...base.errors import InputError, brief, error_context
from ...base.files import content_lines, open_binary, peek_text, user_path
from ...games.game import AnyGame
from ...games.records.ambiguity import after_recorded
from ...games.records.formats import detect_format
from ...games.records.record import Format, Record
from ...games.state import State, random_game
from ...search.limits import Limits
from ...search.player import Player

RANDOM, BALANCED, NONE = SOURCES = "random", "balanced", "none"
_BOOK_WORDS = re.compile(r"(?im)^(position )?(startpos|fen|moves)\b|[^a-z\s] moves ")
# How a title begins: with a plain word, maybe after a year, a date or an ordinal.
_PLAIN_WORD = re.compile(r"(([\d./-]*\d{4}[\d./-]*|\d+(st|nd|rd|th)) )?[^\W\d_]{2,15}:?(\s|$)")
# A tag, a game that runs on over lines, or a result.
_GAME_MARKS = re.compile(
    r"(?m)[\[{]|^\s*(?!1\.)\d+\.|(?<!\S)(\*|[012]-[012]|1/2-1/2|0[.,]5-0[.,]5)\s*$"
)
_NAMING_TAGS = ("ECO", "Opening", "Variation", "SubVariation")
_MIN_RANDOM_OPENINGS = 100_000
_JUDGING_NODES, _JUDGING_SIMULATIONS = 4000, 200
_EVEN_LEAD = 0.2  # of the game's `clear_lead`
_MAX_TRIES = 30  # in some games hardly any opening is even
_ALWAYS_CHECKED = 1000  # a book's first entries; later ones only if they will be played


class Opening(NamedTuple):
    fen: str | None = None
    moves: tuple[str, ...] = ()
    random_plies: int = 0  # played after `moves`
    tags: tuple[tuple[str, str], ...] = ()  # its ECO code and name in the book

    def play(self, game: AnyGame, rng: random.Random) -> State:
        state = State.start(game, self.fen).after(self.moves)
        for _ in range(self.random_plies):
            moves = rng.sample(state.legal_moves, len(state.legal_moves))
            moves.sort(key=lambda move: move == game.pass_move)
            state = next((after for after in map(state.play, moves) if not after.result), state)
        return state


class OpeningJudge:
    """Sifts random openings by a short search of our default engine."""

    def __init__(self, game: AnyGame) -> None:
        self._player = Player({"Game": game, "Hash": 1, "Seed": 1})
        has_depth = self._player.search.has_depth
        self._limits = Limits(nodes=_JUDGING_NODES if has_depth else _JUDGING_SIMULATIONS)

    def balanced(self, opening: Opening, rng: random.Random) -> State:
        """The first try that is about even, or else the most even one."""
        game, leads = self._player.game, dict[State, float]()
        for _ in range(_MAX_TRIES):
            state = opening.play(game, rng)
            if state not in leads:
                leads[state] = self._lead(state)
            if leads[state] <= _EVEN_LEAD * game.clear_lead:
                break
        return min(leads, key=leads.__getitem__)

    def _lead(self, state: State) -> float:
        self._player.new_game()
        score = self._player.think(state, self._limits).score
        return abs(score.value) if score.unit == "cp" else math.inf


class Openings:
    """The opening of each round. A book starts again when it is used up."""

    def __init__(
        self, game: AnyGame, source: str, plies: int | None, seed: int | None, rounds: int
    ) -> None:
        """A book's games are cut at `plies`, and shuffled by `seed` unless that is None."""
        self._game, self._source, self._plies = game, source, plies
        self._entries: list[tuple[str, Opening | str]]
        if source in SOURCES:
            # A game with many starts gets each once. Random moves follow only if they run out.
            fens: Sequence[str | None] = () if source == NONE else game.start_fens()
            if plies is None:
                has_enough = source == NONE or (fens and rounds <= len(fens))
                plies = 0 if has_enough else default_plies(game)
            self._entries = [("", Opening(fen, random_plies=plies)) for fen in fens or [None]]
        else:
            self._entries = list(self._read(user_path(source)))
        if not self._entries:
            raise InputError(f"{source} holds no openings")
        self._parse_first(_ALWAYS_CHECKED)
        if seed is not None:
            random.Random(seed).shuffle(self._entries)
        self._parse_first(rounds)

    def __getitem__(self, round_number: int) -> Opening:
        opening = self._entries[round_number % len(self._entries)][1]
        assert isinstance(opening, Opening)
        return opening

    def _read(self, path: Path) -> Iterator[tuple[str, Opening | str]]:
        with open_binary(path) as stream:
            start = peek_text(stream)
            found = detect_format(path, start, self._game)
            # A book with one opening a line is parsed here, and lazily, since it may have millions
            # of lines. Unlike a record, it may also use `startpos`, `fen` and `moves`.
            if found and not _is_line_book(found, path, start):
                for number, record in enumerate(found.read(stream, self._game), 1):
                    with error_context(f"{self._source}, game {number}"):
                        if isinstance(record, InputError):
                            raise record
                        tags = tuple(it for it in record.tags.items() if it[0] in _NAMING_TAGS)
                        yield "", self._to_opening(record.state)._replace(tags=tags)
                return
            for number, line in content_lines(stream, self._is_opening_line, "an opening"):
                if text := re.split(r"\s[#%]", line)[0].strip():
                    yield f"line {number}", text

    def _is_opening_line(self, line: str) -> bool:
        if _BOOK_WORDS.match(line) or not _PLAIN_WORD.match(line):
            return True
        with contextlib.suppress(InputError):
            return bool(parse_line(self._game, line))  # a game's moves may be plain words
        return False

    def _parse_first(self, count: int) -> None:
        for index, (place, entry) in enumerate(self._entries[:count]):
            if isinstance(entry, str):
                with error_context(f"{self._source}, {place}"):
                    self._entries[index] = place, self._to_opening(parse_line(self._game, entry))

    def _to_opening(self, state: State) -> Opening:
        if not self._game.is_played_as(state.game.spec):
            raise InputError(f"it is of {state.game.spec}, not of {self._game.spec}")
        if self._plies is not None:
            state = state.history()[min(self._plies, state.plies)]
        if state.result:
            remedy = f"{argument('opening_plies')} takes only its start"
            raise InputError(f"the game is already over; {remedy}")
        record = Record(state)
        return Opening(record.fen, tuple(record.moves))


def _is_line_book(found: Format, path: Path, start: str) -> bool:
    if ".txt" in found.suffixes:
        return bool(_BOOK_WORDS.search(start))
    is_guessed = path.suffix.lower() not in found.suffixes
    return ".epd" in found.suffixes or (is_guessed and not _GAME_MARKS.search(start))


def parse_line(game: AnyGame, line: str) -> State:
    """A position (EPD too), moves, or `POSITION moves ...`."""
    line, has_operations, _ = line.partition(";")
    line = re.sub(r"(?i)^(position\s+)?(fen\s+)?", "", line.strip())
    position, *moves = re.split(r"(?i)(?:^|\s)moves(?:\s|$)", line, maxsplit=1)
    if moves or position.lower() == "startpos":
        fen = None if position.strip().lower() in ("", "startpos") else position
        return _play_moves(State.start(game, fen), "".join(moves))
    words = line.split()
    # An EPD's first operation stands between the position and the semicolon.
    counts = range(len(words), max(len(words) - 20, 0), -1) if has_operations else [len(words)]
    as_position = InputError("it is empty")
    for count in counts:
        try:
            return State.start(game, " ".join(words[:count]))
        except InputError as error:
            as_position = error if count == len(words) else as_position
    try:
        if words:
            return _play_moves(State.start(game), line)
    except InputError as error:
        raise InputError(
            f"'{brief(line)}' is neither moves ({error}) nor a position ({as_position})"
        ) from None
    raise as_position


def _play_moves(state: State, text: str) -> State:
    words = re.sub(r"(?<!\S)[0-9]+\.+", " ", text.replace(",", " ")).split()
    try:
        return after_recorded(state, words)
    except InputError:
        if not re.fullmatch(r"(?:[a-zA-Z][0-9]{1,2}){2,}+", "".join(words)):
            raise
        if any(len(word) > 5 for word in words) or len(words) == 1:
            return state.after(re.findall(r"[a-zA-Z][0-9]+", text))  # run together: f5d6c3
        raise


@functools.lru_cache(maxsize=64)
def default_plies(game: AnyGame) -> int:
    """Enough random plies to make openings differ, but no more than a quarter of a game."""
    rng, needed, lengths = random.Random(0), [], []
    for _ in range(9):
        state, line_counts = random_game(game, rng, 48), [1]  # estimated from it, by plies
        for earlier in state.history()[:-1]:
            line_counts.append(line_counts[-1] * len(earlier.legal_moves))
        needed.append(min(bisect.bisect_left(line_counts, _MIN_RANDOM_OPENINGS), state.plies))
        lengths.append(state.plies)
    return max(min(statistics.median_low(needed), sum(lengths) // (4 * len(lengths))), 1)
