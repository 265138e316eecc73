"""No command replaces a file that it reads, a read-only file, or a file of another kind."""

import os
import re
import shlex
import shutil
import stat
import subprocess
import zipfile
from importlib.util import find_spec

import pytest

from anyply import InputError, load_game
from anyply.base.errors import UsageError
from anyply.base.files import atomic_write
from anyply.base.outputs import claim_output
from anyply.engine import main
from anyply.evaluators.weights import Weights, read_weights, weights_kind, write_weights
from anyply.games.records.formats import records_kind
from anyply.tools.cli.main import SUBCOMMANDS
from support import ANYPLY, anyply, posix_only

GAME = '{"game": "tictactoe", "moves": "a1 b1 a2 b2 a3"}\n'
TRAIN = "--game tictactoe --concurrency 1 --seed 1"
REGRESSION = f"train regression {TRAIN} --records in.jsonl --match 0"
EVOLVE = f"train evolve {TRAIN} --recipe classic --generations 1 --layers 4 --population 2"
NNUE = f"train nnue {TRAIN} --games 20 --rounds 1 --nodes 9 --units 8 --epochs 1 --match 2"
SELFPLAY = f"selfplay {TRAIN} --games 2 --nodes 9"
MATCHBOX = "train matchbox --game bachet --games 5"
ANALYSE = "analyse in.jsonl --depth 1 --concurrency 1"
MATCH = "match --game bachet --engine depth=1 --engine depth=2 --games 2 --out m"
PLAYTEST = "playtest --game bachet:stones=3 --games 1 --nodes 64 --concurrency 1"

# Each flag that writes a file: a command that it ends, and a name for the file.
WRITES = {
    "train regression --out": (REGRESSION, "x.npz"),
    "train regression --plot": (f"{REGRESSION} --out w.npz", "x.pdf"),
    "train evolve --out": (EVOLVE, "x.npz"),
    "train evolve --plot": (f"{EVOLVE} --out w.npz", "x.svg"),
    "train nnue --out": (NNUE, "x.npz"),
    "train nnue --plot": (f"{NNUE} --out w.npz", "x.png"),
    "train alphazero --out": (f"train alphazero {TRAIN} --games 2 --nodes 2 --blocks 1", "x.onnx"),
    "train matchbox --out": (MATCHBOX, "x.sqlite"),
    "train matchbox --log": (f"{MATCHBOX} --out w.sqlite", "x.jsonl"),
    "book --out": ("book --game tictactoe --records in.jsonl", "x.book"),
    "analyse --out": (ANALYSE, "x.jsonl"),
    "analyse --plot": (ANALYSE, "x.png"),
    "replay --out": ("replay in.jsonl", "x.jsonl"),
    "match --export": (MATCH, "x.jsonl"),
    "match --plot": (MATCH, "x.png"),
    "tune --plot": (
        f"tune {TRAIN} --engine depth=1 --param Level=5,1,9 --games 2 --out t",
        "x.svg",
    ),
    "playtest --export": (PLAYTEST, "x.jsonl"),
    "playtest --plot": (PLAYTEST, "x.png"),
}
# Each flag that adds games to a data set. Matches, tunings and tables have tests of their own.
ADDS_TO_A_DATA_SET = {
    "selfplay --out": SELFPLAY,
    "train nnue --data": f"{NNUE} --out w.npz",
    "train regression --data": f"train regression {TRAIN} --games 20 --match 0 --out w.npz",
}
# The other flags that take any text, which they read or which is no path.
WRITES_NOTHING = {
    *("--game", "--option", "--side", "--level", "--evaluator", "--fen", "--cluster"),
    *("--engine", "--each", "--openings", "--records", "--start", "--opponent", "--agent"),
    *("--win", "--draw", "--resign", "--anchor", "--param", "--sprt", "--until-clear", "--also"),
}


@pytest.fixture
def run(run, folder, monkeypatch):
    """In `folder`: the exit code, and all that was said."""
    monkeypatch.chdir(folder)
    monkeypatch.setenv("ANYPLY_UNCOMPILED", "1")

    def run_in_folder(command):
        code, out, errors = run(*shlex.split(command))
        return code, out + errors

    return run_in_folder


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in.jsonl").write_text(GAME * 3)
    return tmp_path


def text_flags(command, capsys):
    """From the help: each flag whose value is no number and no choice."""
    with pytest.raises(SystemExit):
        main([*command.split(), "--help"])
    text = capsys.readouterr().out.partition("\nexample")[0]
    for kind in re.findall(r"(?m)^    (\w+)", text.partition("\n  KIND\n")[2].partition("\n\n")[0]):
        yield from text_flags(f"{command} {kind}", capsys)
    for flag, value in re.findall(r"(?m)^  (--[\w-]+) ([A-Z]\S*)", text):
        if value not in ("N", "N,N", "M", "MS", "X", "SHARE"):
            yield command, flag


def test_every_flag_that_could_name_an_output_is_listed_here(capsys):
    """Put a new flag in WRITES, where the next test tries it, or else in WRITES_NOTHING."""
    flags = [it for name in SUBCOMMANDS for it in text_flags(name, capsys)]
    found = {f"{command} {flag}" for command, flag in flags if flag not in WRITES_NOTHING}
    found -= {"train alphazero --plot", "train alphazero --data"}  # the very code of nnue's
    assert found == {*WRITES, *ADDS_TO_A_DATA_SET, "match --out", "tables --out", "tune --out"}


@pytest.mark.parametrize("flag", WRITES)
def test_a_flag_that_writes_keeps_the_rule(folder, run, flag):
    if flag.endswith("--plot"):
        pytest.importorskip("matplotlib")
    if "alphazero" in flag and not find_spec("torch"):
        pytest.skip("PyTorch is an extra")
    start, name = WRITES[flag]
    command, out = f"{start} {flag.split()[-1]} {name}", folder / name
    with zipfile.ZipFile(out, "w") as thesis:
        thesis.writestr("word/document.xml", "three years' work")
    before = out.read_bytes()
    code, said = run(command)
    assert code == 2 and f"{name} exists, and holds no" in said and "--force" in said
    assert out.read_bytes() == before
    assert {it.name for it in folder.iterdir() if it.is_file()} == {name, "in.jsonl"}

    out.chmod(0o640)
    assert run(f"{command} --force")[0] == 0 and out.read_bytes() != before
    assert run(command)[0] == 0
    assert os.name != "posix" or stat.S_IMODE(out.stat().st_mode) == 0o640

    out.chmod(0o444)
    before = out.read_bytes()
    code, said = run(command)
    assert code == 2 and f"{name} is read-only" in said and out.read_bytes() == before


@posix_only
@pytest.mark.parametrize("flag", ADDS_TO_A_DATA_SET)
def test_a_flag_that_adds_to_a_data_set_replaces_nothing(folder, run, flag):
    command, data = f"{ADDS_TO_A_DATA_SET[flag]} {flag.split()[-1]}", folder / "data"
    code, said = run(f"{command} in.jsonl")
    assert code == 2 and "is a file" in said and (folder / "in.jsonl").read_text() == GAME * 3

    data.mkdir(0o555)
    code, said = run(f"{command} data")
    assert code == 2 and "is read-only" in said and not any(data.iterdir())

    data.chmod(0o755)
    (data / "notes.txt").write_text("mine")
    assert run(f"{SELFPLAY} --out data")[0] == 0
    before = {(file, file.read_bytes()) for file in data.iterdir()}
    assert run(f"{command} data")[0] == 0
    assert before <= {(file, file.read_bytes()) for file in data.iterdir()}
    assert len(before) == 2 and (data / "notes.txt").read_text() == "mine"


@posix_only
@pytest.mark.parametrize(
    "command",
    [
        f"{ANALYSE} --out in.jsonl",
        "replay in.jsonl --out link.jsonl",
        "replay twin.jsonl --out in.jsonl",
        "replay match --out in.jsonl",
        f"{REGRESSION} --out in.jsonl",
        f"{REGRESSION} --start ./w.npz --out w.npz",
        f"{NNUE} --start w.npz --out w.npz",
        f"{EVOLVE} --start w.npz --out w.npz",
        f"{EVOLVE} --opponent w.npz --out w.npz",
    ],
)
def test_an_input_is_not_replaced_under_any_name(folder, run, command):
    (folder / "link.jsonl").symlink_to("in.jsonl")
    (folder / "match").mkdir()
    for name in "twin.jsonl", "match/games.jsonl":
        (folder / name).hardlink_to(folder / "in.jsonl")
    write_weights(folder / "w.npz", Weights("net", "tictactoe", {}, {}))
    code, said = run(command)
    assert code == 2 and "is also an input" in said
    assert (folder / "in.jsonl").read_text() == GAME * 3


def test_an_input_on_stdin_is_not_replaced(folder):
    with (folder / "in.jsonl").open() as stdin:
        command = [*ANYPLY, "replay", "-", "--out", "in.jsonl"]
        done = subprocess.run(command, stdin=stdin, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 2 and "is also an input" in done.stderr


def test_force_converts_a_file_in_place(folder, run):
    assert run("replay in.jsonl --out in.jsonl --force")[0] == 0
    assert (folder / "in.jsonl").read_text().count('"result": "p1win"') == 3


@pytest.mark.parametrize(
    ("evaluator", "game", "cause"),
    [
        ("regression", "chess", "for chess"),
        ("net", "othello", "net weights"),
        ("regression checkpoint", "othello", "checkpoint"),
    ],
)
def test_weights_of_another_game_or_family_are_another_kind(tmp_path, evaluator, game, cause):
    write_weights(out := tmp_path / "w.npz", Weights(evaluator, game, {}, {}))
    with pytest.raises(UsageError, match=cause):
        claim_output(out, weights_kind(load_game("othello"), "regression"))
    claim_output(out, weights_kind(load_game(game), evaluator))
    assert read_weights(out, load_game(game)).evaluator == evaluator


def test_a_suffix_of_another_kind_is_refused_unless_the_file_is_ours_already(tmp_path):
    kind = weights_kind(load_game("othello"), "regression")
    for name in "sq.csv", "hex.py", "games.PGN", "boxes.sqlite":
        with pytest.raises(UsageError, match=r"suffix is \.npz"):
            claim_output(tmp_path / name, kind)
    write_weights(tmp_path / "old.txt", Weights("regression", "othello", {}, {}))
    (tmp_path / "empty.npz").touch()
    for name in "old.txt", "empty.npz", "weights", "weights.v2":
        claim_output(tmp_path / name, kind)


@pytest.mark.parametrize("suffix", [".pgn", ".pdn", ".sgf", ".ggf", ".txt", ".epd", ".json"])
@pytest.mark.parametrize(
    "text", ["Dear diary,\nI lost again.\n", "2024\n", "1 2 3\n4 5 6\n", '{"theme": "dark"}\n']
)
def test_a_text_is_no_record_whatever_its_suffix(tmp_path, suffix, text):
    (out := tmp_path / f"notes{suffix}").write_text(text)
    with pytest.raises(UsageError, match="holds no"):
        claim_output(out, records_kind(out, None))


def test_a_picture_that_is_no_plot_is_kept(folder, run):
    (folder / "paper.pdf").write_bytes(b"%PDF-1.5\n%\xd0\xd4\xc5\xd8\n1 0 obj")
    code, said = run(f"{ANALYSE} --plot paper.pdf")
    assert code == 2 and "holds no plot" in said


@posix_only
def test_force_does_not_replace_what_is_no_file(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "loop").symlink_to("loop")
    kind = weights_kind(load_game("othello"), "regression")
    for name in "pipe", "loop", ".", "no/w.npz", "w" * 300:
        with pytest.raises(InputError, match="cannot write"):
            claim_output(tmp_path / name, kind, force=True)


@posix_only
def test_a_link_stays_a_link(folder):
    (link := folder / "link.jsonl").symlink_to("in.jsonl")
    with atomic_write(link) as stream:
        stream.write(b"new")
    assert link.is_symlink() and (folder / "in.jsonl").read_bytes() == b"new"


def test_a_read_only_store_can_be_shown(folder, run):
    assert run(f"{MATCHBOX} --out w.sqlite")[0] == 0
    (folder / "w.sqlite").chmod(0o444)
    code, said = run("train matchbox --game bachet --out w.sqlite --show")
    assert code == 0 and "5 games" in said


def test_a_read_only_checkpoint_is_kept(folder, run):
    assert run(f"{REGRESSION} --out w.npz")[0] == 0
    for file in (folder / "w.npz.checkpoint").glob("*.npz"):
        file.chmod(0o444)
    code, said = run(f"{REGRESSION} --out w.npz")
    assert code == 2 and "is read-only" in said


def test_save_at_the_prompt_replaces_only_its_own_file(folder):
    shutil.copy(folder / "in.jsonl", folder / "old.jsonl")
    script = "a1\nsave old.jsonl\nsave new.jsonl\nb1\nsave new.jsonl\nsave no/x.jsonl\n"
    done = anyply("play", "--game=tictactoe", "--side=both", cwd=folder, stdin=script)
    said = done.stdout + done.stderr
    assert done.returncode == 0 and "exists already" in said and "there is no folder" in said
    assert (folder / "old.jsonl").read_text() == GAME * 3
    assert '["a1", "b1"]' in (folder / "new.jsonl").read_text()
