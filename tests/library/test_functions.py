"""`match`, `selfplay`, `train` and `analyse`: their results, errors and manners."""

import contextlib
import copy
import json
import pickle
from xml.etree import ElementTree

import psutil
import pytest
from arena_support import is_alive, stored, wait_until

import anyply
from anyply import InputError, State
from anyply.games.registry import built_in_games
from support import ROOT
from support import anyply as command

ENGINES = ["name=deep depth=9", {"name": "shallow", "depth": 1}]
SELFPLAY = {"nodes": 20, "seed": 1}


def without_times(fields):
    return json.loads(json.dumps(fields), object_hook=lambda it: it | {"seconds_per_move": 0})


def workers():
    found = []
    for child in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.NoSuchProcess):  # such as a compiler that has just ended
            if is_alive(child.pid) and "anyply.tools.parallel.pool" in child.cmdline():
                found.append(child.pid)
    return found


def test_a_match_returns_what_the_command_prints(tmp_path):
    result = anyply.match("tictactoe", ENGINES, 20, sprt=(0, 50), seed=3)
    flags = ["--game=tictactoe", "--games=20", "--sprt=0,50", "--seed=3", f"--out={tmp_path}"]
    flags += ["--engine", ENGINES[0], "--engine", "name=shallow depth=1"]
    assert without_times(result) == without_times(
        json.loads(command("match", *flags, "--json").stdout)
    )
    assert command("match", *flags).stdout.splitlines()[:4] == str(result).splitlines()[:4]
    assert (result.losses, result.engines[1].name, result.sprt.elo1) == (0, "shallow", 50)
    assert result.score == (result.wins + result.draws / 2) / result.games > 0.5
    for twin in pickle.loads(pickle.dumps(result)), copy.deepcopy(result):
        assert (twin, str(twin)) == (result, str(result))
    with pytest.raises(AttributeError, match=r"no 'Elo'.*elo"):
        _ = result.Elo


def test_an_analysis_returns_what_the_command_prints(tmp_path):
    state = State.start("othello").after("f5 f6 e6 f4 g5 g6")
    anyply.write_records(tmp_path / "game.ggf", [state])
    (record,) = anyply.read_records(tmp_path / "game.ggf")
    printed = command("analyse", tmp_path / "game.ggf", "--depth=3", "--json").stdout
    rows = [row for row in map(json.loads, printed.splitlines()) if "ply" in row]
    assert record.state == state and len(rows) == 6
    assert anyply.analyse(record.state, depth=3) == rows


def test_results_go_into_pandas_as_they_are(tmp_path):
    frame = pytest.importorskip("pandas").DataFrame
    results = [anyply.match("tictactoe", ENGINES, games) for games in (2, 4)]
    assert frame(results).games.tolist() == [2, 4]
    assert frame(results[1].engines).set_index("name").score.sum() == 1
    assert frame(results[1].pairings).opponent.tolist() == ["shallow"]
    rows = anyply.analyse(State.start("tictactoe").after("b2 b1"), depth=9)
    assert frame(rows)["mark"].fillna("").tolist() == ["", "blunder"]
    settings = {"games": 60, "match": 0, "concurrency": 1, **SELFPLAY}
    trained = anyply.train("regression", "othello", tmp_path / "mine.npz", **settings)
    assert frame(trained.rounds).games.max() == 60


@pytest.mark.parametrize("game", [*built_in_games(), ROOT / "examples" / "kalah.py"])
def test_a_state_has_a_picture_that_follows_the_game(game):
    start = State.start(game)
    pictures = [
        ElementTree.fromstring(it._repr_svg_()) for it in (start, start.play(start.legal_moves[0]))
    ]
    drawn = [[ElementTree.tostring(part) for part in picture[1:]] for picture in pictures]
    assert drawn[0] != drawn[1] and pictures[0].tag.endswith("svg")


def test_nothing_is_printed_or_written_unless_asked(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    heard = []
    anyply.match("tictactoe", ENGINES, 8, openings="none")
    anyply.match("tictactoe", ENGINES, 8, openings="none", notify=heard.append)
    anyply.selfplay("tictactoe", 4, concurrency=2, **SELFPLAY)
    anyply.analyse(State.start("tictactoe").after("b2"), depth=2)
    assert not list(tmp_path.iterdir())
    anyply.match("tictactoe", ENGINES, 2, export="games.jsonl")
    assert anyply.train("matchbox", "bachet", "boxes.sqlite", games=50).games == 50
    assert sorted(path.name for path in tmp_path.iterdir()) == ["boxes.sqlite", "games.jsonl"]
    assert capfd.readouterr() == ("", "")
    assert len(heard) == 1 and "give more `openings`" in heard[0]


CALLS = {
    "match": lambda folder, **more: anyply.match("othello", ["depth=2"] * 2, out=folder, **more),
    "selfplay": lambda folder, **more: anyply.selfplay("othello", out=folder, **SELFPLAY, **more),
    "train": lambda folder, **more: anyply.train(
        "regression", "othello", folder / "mine.npz", data=folder, match=0, **SELFPLAY, **more
    ),
}


@pytest.mark.parametrize("name", CALLS)
def test_progress_rises_to_its_total(tmp_path, name):
    seen = []
    CALLS[name](tmp_path, games=40, concurrency=1, progress=seen.append)
    seen = [progress for progress in seen if progress.task == seen[0].task]
    done = [progress.done for progress in seen]
    assert done == sorted(done) and (done[-1], seen[-1].total) == (40, 40) and len(done) > 1
    assert "40 of 40" in str(seen[-1])


@pytest.mark.parametrize("name", CALLS)
def test_ctrl_c_ends_the_workers_and_keeps_the_games(tmp_path, name):
    seen = []

    def interrupt(progress):
        if progress.done >= 10:
            seen.append((progress.done, workers()))
            raise KeyboardInterrupt

    # As in a notebook, the exception and all its frames live on.
    with pytest.raises(KeyboardInterrupt) as kept:
        CALLS[name](tmp_path, games=100_000, concurrency=2, progress=interrupt)
    ((done, pids),) = seen
    assert len(pids) == 2 and not workers()
    if name == "match":
        assert len(stored(tmp_path)) >= kept.value.result.games == done
    else:
        assert anyply.Dataset(tmp_path).games >= done
    CALLS[name](tmp_path, games=12, concurrency=1)  # no lock is left


def test_the_next_call_finds_the_workers_waiting_unless_they_would_be_stale(tmp_path, monkeypatch):
    def workers_after_a_match():
        anyply.match("tictactoe", ENGINES, 2)
        return workers()

    (first,) = workers_after_a_match()
    assert workers_after_a_match() == [first]
    monkeypatch.chdir(tmp_path)
    (second,) = workers_after_a_match()
    psutil.Process(second).kill()
    wait_until(lambda: not is_alive(second))
    (third,) = workers_after_a_match()
    assert len({first, second, third}) == 3


def match(engines=ENGINES, game="tictactoe", **more):
    return lambda: anyply.match(game, engines, **more)


def train(kind="regression", **more):
    return lambda: anyply.train(kind, "tictactoe", "mine.npz", **more)


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (match("depth=1"), "`engines`"),
        (match(["depth=1"]), "`engines`"),
        (match(["depth=1", 3]), "`engines`"),
        (match([{"deep": 1}, ""]), "unknown key 'deep'"),
        (match(["name=a b", ""]), "quotes"),
        (match(game="reversi"), "unknown game"),
        (match(games=-1), "`games`"),
        (match(games="10"), "`games`"),
        (match(seed=1.5), "`seed`"),
        (match(concurrency=0), "`concurrency`"),
        (match(cluster=8786), "`cluster`"),
        (match(openings="none", opening_plies=2), "`opening_plies`.*`openings='none'`"),
        (match(openings=["a1"]), "`openings`"),
        (match(max_plies=0), "`max_plies`"),
        (match(win="moves=3"), "`win`"),
        (match(sprt=(5, 0)), "`sprt`|elo0"),
        (match(until_clear="most"), "`until_clear`"),
        (match(log=True), "`log` needs `out`"),
        (match(plot="elo.txt"), "`plot`"),
        (match(export="notes.jsonl"), "`force=True`"),
        (match(progress=True), "`progress`"),
        (lambda: anyply.selfplay("tictactoe", 5, minutes=1), "`games` or `minutes`"),
        (lambda: anyply.selfplay("tictactoe", minutes=float("nan")), "`minutes`"),
        (lambda: anyply.selfplay("tictactoe", 5, nodes=0), "`nodes`"),
        (lambda: anyply.selfplay("tictactoe", 5, out=3), "`out`"),
        (train("forest"), "`kind`"),
        (train(units=8), "takes no `units`"),
        (train(blend=2), "`blend`"),
        (train(records="missing.pgn"), "`records`"),
        (train("nnue", units=100), "units"),
        (train("evolve", layers=[0]), "`layers`"),
        (lambda: anyply.analyse(State.start("othello"), depth=0), "`depth`"),
        (lambda: anyply.analyse(3), "`games`"),
        (lambda: anyply.write_records("new.jsonl", ["f5"]), "`records`"),
        (lambda: list(anyply.read_records("moves.jsonl")), "`game`"),
    ],
)
def test_an_error_names_the_argument_and_no_flag(tmp_path, monkeypatch, call, named):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.jsonl").write_text("my notes")
    (tmp_path / "moves.jsonl").write_text('{"moves": "f5"}')
    with pytest.raises(InputError, match=named) as raised:
        call()
    assert "--" not in str(raised.value)


def test_a_match_with_another_model_is_not_resumed(tmp_path):
    def play(value, games):
        table = anyply.squares_evaluator("othello", [[value] * 4] * 4)
        engines = [{"option.Evaluator": table}, "option.Evaluator=discs"]
        return anyply.match("othello", engines, games, each="depth=1", out=tmp_path)

    play(1, 2)
    first = stored(tmp_path)
    assert play(1, 4).games == 4 and first.items() <= stored(tmp_path).items()
    with pytest.raises(InputError, match=r"evaluator .* has changed.*another `out`"):
        play(-1, 6)
