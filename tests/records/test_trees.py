"""Variations, comments, marks and markup survive reading, editing and writing."""

import io
import json
import os
import random
import subprocess
import sys

import pytest
from sgfmill import sgf

import anyply
from anyply import InputError, State, load_game
from anyply.games.go.editing import with_turn
from anyply.games.records import notation
from anyply.games.records.formats import list_games, read_records, writer_for
from anyply.games.records.jsonl import from_json, to_json
from anyply.games.records.record import Record
from anyply.games.rules import rules_of
from support import ROOT, reference_data

STUDY = "1. e4 $1 (1. d4 d5 {my idea} 2. c4) 1... e5!? 2. Nf3 *"


def read(text, suffix, game="chess"):
    rules_of(load_game(game)).call.compile()
    data = text if isinstance(text, bytes) else text.encode()
    return [entry.read() for entry in list_games(data, suffix, load_game(game))]


def written(record, suffix):
    """By way of JSON, as the board saves a game."""
    copy = from_json(json.loads(json.dumps(to_json(record))), None)
    text = writer_for(suffix, record.game)(record).decode()
    assert writer_for(suffix, record.game)(copy).decode() == text
    return text


def movetext(record, suffix=".pgn"):
    return " ".join(written(record, suffix).split("\n\n")[1].split())


def shape(record):
    return [(it.move, it.comment, it.nags, len(it.children)) for it in record.root.walk()]


@pytest.mark.parametrize(
    ("source", "copy"),
    [
        (STUDY, "1. e4 $1 (1. d4 d5 {my idea} 2. c4) 1... e5 $5 2. Nf3 *"),
        ("1. e4 ({or} 1. d4 (1. c4)) e5 *", "1. e4 ({or} 1. d4) (1. c4) 1... e5 *"),
        ("1. e4+- e5 =/+ 2. f4!!! N (=) *", "1. e4 $18 e5 $15 2. f4 $3 $146 $10 *"),
        ("1. e4 (1. d4) {why} e5 1-0 {gave up}", "1. e4 {why} (1. d4) 1... e5 {gave up} 1-0"),
        ("1. e4 (1. d4 -- 2. c4) *", "1. e4 (1. d4 -- 2. c4) *"),
        ("(1. d4) 1. e4 *", "1. e4 (1. d4) *"),
        ('[Event "x"] (1. d4) *', "(1. d4) *"),
        ("1. e4 (1. d4 Ke7?? {!} 2. c4 (2. e4)) *", "1. e4 (1. d4 Ke7 $4 {!} 2. c4 (2. e4)) *"),
        ("1. e4 (1... e5 2. Nf3) *", "1. e4 (1... e5 2. Nf3) *"),
    ],
)
def test_a_copy_of_pgn(source, copy):
    (record,) = read(source, ".pgn")
    assert movetext(record) == copy
    assert shape(read(written(record, ".pgn"), ".pgn")[0]) == shape(record)


def random_peer_game(rng):
    pgn = pytest.importorskip("chess.pgn")
    game = pgn.Game({"Event": "x", "Result": "*", "Own-Tag": "kept"})
    nodes = [game]
    for _ in range(rng.randrange(1, 120)):
        node = rng.choice([nodes[-1]] * 4 + [rng.choice(nodes)])
        if moves := [it for it in node.board().legal_moves if not node.has_variation(it)]:
            child = node.add_variation(
                rng.choice(moves),
                nags=rng.sample(range(1, 140), rng.choice([0, 0, 1, 2])),
                comment=rng.choice(["", "", "a (b) 1-0", "[%csl Ga4] Zoë [%clk 0:01:02]"]),
                starting_comment=rng.choice(["", "first"]) if node.variations else "",
            )
            nodes.append(child)
    return game


def assert_python_chess_finds_the_same(text):
    """It keeps a comment's line ends, and keeps two comments in a row apart."""
    pgn, stream = pytest.importorskip("chess.pgn"), io.StringIO(text)
    games = iter(lambda: pgn.read_game(stream), None)
    for game, record in zip(games, read(text, ".pgn"), strict=True):
        copy = pgn.read_game(io.StringIO(written(record, ".pgn")))
        assert not copy.errors and copy.headers == game.headers
        ours, theirs = (str(it).partition("\n\n")[2].replace(" } { ", " ") for it in (copy, game))
        assert ours.split() == theirs.split()


def test_python_chess_finds_the_same_tree_in_our_copy():
    rng = random.Random(1)
    text = "\n\n".join(str(random_peer_game(rng)) for _ in range(20))
    assert "( { first }" in text and "Zoë" in text
    assert_python_chess_finds_the_same(text)


def test_compiled_matching_reads_what_one_move_at_a_time_does(tmp_path):
    rng, chess = random.Random(2), load_game("chess")
    games = [str(random_peer_game(rng)) for _ in range(8)]
    games += [
        "1. Nf3 Nf6 2. Ng1 Ng8 " + "Nf3 Nf6 Ng1 Ng8 " * 70 + "*",
        "1. e2e4 E5 2. nf3 -- 3. Bc4 (3. Ke3 d5) b6 4. O-O Ba6 5. BXA6 *",
        "1. e4 e5 2. Ke2 d5 3. Ke1 d4 4. Nf3 d3 5. O-O *",
        "1. Nf3 e5 2. d3 e4 3. Nd2 *",
        "1. Nf3 e5 2. d3 e4 3. Nd2 d5 4. Nc3 *",
        "1. f3 e5 2. g4 Qh4# 3. a3 *",
        '[FEN "4k3/1P6/8/8/8/8/8/4K3 b - - 3 30"] Kd7 b8=N+ (b8) Kc7 what *',
        '[FEN "1r4kr/5ppp/8/8/8/8/5PPP/1R3K1R w KQkq - 0 1"] h3 h6 Kg1 (O-O) O-O-O *',
    ]
    (path := tmp_path / "a.pgn").write_text("\n\n".join(games), "utf-8")
    for game in chess, load_game("chess:variant=960"):
        rules_of(game).call.compile()
    script = "import sys, test_trees; print(ascii(test_trees.outcomes(sys.argv[1])))"
    folders = os.pathsep.join([str(ROOT / "tests"), str(ROOT / "tests" / "records")])
    uncompiled = os.environ | {"ANYPLY_UNCOMPILED": "1", "PYTHONPATH": folders}
    theirs = subprocess.check_output(
        [sys.executable, "-c", script, path], env=uncompiled, text=True
    )
    assert len(found := outcomes(path)) == len(games) and ascii(found) == theirs.strip()


def outcomes(path):
    def outcome(record):
        states = [node.state for node in record.root.walk()][::-1]
        facts = [
            [*map(int, (*it.position, it.key, it.side, it.plies, *it.legal_moves))] for it in states
        ]
        return facts, record.result, written(record, ".pgn")

    return [str(it) if isinstance(it, InputError) else outcome(it) for it in read_records(path)]


def test_real_pgn_files_survive_a_copy():
    paths = list(reference_data("chess").glob("*.pgn"))
    assert len(paths) > 5
    for path in paths:
        assert_python_chess_finds_the_same(path.read_text("utf-8-sig"))


def test_a_command_is_not_broken_across_lines():
    (record,) = read("Nf3 {[%eval 0.30] x} Nf6 {[%clk 0:01:00]} Ng1 Ng8 " * 30, ".pgn")
    text = written(record, ".pgn")
    assert text.count("[%eval 0.30]") == text.count("[%clk 0:01:00]") == 30


def test_the_examples_of_the_pdn_standard_keep_their_trees():
    variations = 0
    for path in reference_data("draughts/pdn").glob("*.pdn"):
        for record in read(path.read_bytes(), ".pdn", "draughts"):
            assert shape(read(written(record, ".pdn"), ".pdn", "draughts")[0]) == shape(record)
            variations += sum(len(node.children) > 1 for node in record.root.walk())
    assert variations > 3


def test_pdn_joins_a_mark_to_its_move_and_keeps_an_ambiguous_variation():
    source = '[FEN "W:WK4:B13,20,32,37"]\n\n1. 4-9? $14 (1. 4x15) (1. 4x15 37-41) *'
    source = source.replace("4-9", "4x31x42x15")
    (record,) = read(source, ".pdn", "draughts")
    assert movetext(record, ".pdn") == "1. 4x31x42x15? $14 (1. 4x15) (1. 4x27x38x15 37-41) *"


def sgf_nodes(text):
    nodes, stack = [], [sgf.Sgf_game.from_bytes(text.encode()).get_root()]
    while stack:
        node = stack.pop()
        nodes.append((node.get_raw_property_map(), len(node)))
        stack += reversed(list(node))
    return nodes


@pytest.mark.parametrize(
    "body",
    [
        "LB[aa:1][bb:x\\]]TR[cc]GN[]C[root\n];B[aa]BL[30]TE[1]C[x\n](;W[bb]BM[2];B[])(;W[cc]DO[]ZZ[?])",
        ";C[no move]N[title];B[aa];SQ[aa](;W[bb])(;AB[cc]AE[aa]PL[W]C[if so];W[dd]IT[])",
        "(;B[aa];B[bb];W[cc])(;W[aa];W[bb])(;B[aa]C[again])",
        ";B[aa](;W[bb];AW[cc:dd];B[ee](;W[ab])(;W[ba]))(;W[aa]C[taken];B[zz](;W[bb])(;W[cc]))",
        ";B[];W[](;B[aa])(;W[aa])(;TB[aa][bb]TW[cc])",
        ";B[aa](;B[bb])(;B[cc];W[dd])(;W[bb])(;B[dd])",
    ],
    ids=range(6),
)
def test_sgfmill_finds_the_same_tree_in_our_copy(body):
    source = f"(;GM[1]FF[4]CA[UTF-8]SZ[5]KM[0.5]RU[Chinese]RE[B+R]{body})"
    assert sgf_nodes(written(read(source, ".sgf")[0], ".sgf")) == sgf_nodes(source)


def test_real_sgf_files_survive_a_copy():
    """A copy's root may gain properties, and spell its numbers otherwise."""
    paths = list(reference_data("go").glob("*.sgf"))
    assert len(paths) > 3
    for path in paths:
        source = path.read_text("utf-8-sig")
        root, *nodes = sgf_nodes(source)
        our_root, *our_nodes = sgf_nodes(written(read(source, ".sgf")[0], ".sgf"))
        assert our_nodes == nodes and our_root[0].keys() >= root[0].keys(), path.name


def promote(*nodes):
    """As the board does."""
    for node in nodes:
        node.parent.children.remove(node)
        node.parent.children.insert(0, node)


def test_editing_and_what_follows_from_it():
    (record,) = read(f'[PlyCount "3"]\n[Result "1-0"]\n{STUDY}', ".pgn")
    e4, d4 = record.root.children
    assert record.root.play("e2e4") is e4 and e4.mark == "!"
    deep = d4.play("Nf6").play("c4")
    promote(deep.parent)
    assert movetext(record).startswith("1. e4 $1 (1. d4 Nf6 (1... d5 {my idea} 2. c4) 2. c4)")
    deep.play("e6")
    promote(d4)
    e4.delete()
    assert movetext(record) == "1. d4 Nf6 (1... d5 {my idea} 2. c4) 2. c4 e6 1-0"
    assert '[PlyCount "4"]' in written(record, ".pgn")


def test_a_result_by_the_rules_goes_with_its_line():
    (record,) = read("1. f3 e5 2. g4 (2. e4) Qh4# 0-1", ".pgn")
    mate = record.root.line()[-1]
    promote(mate.parent.parent.children[1])
    assert record.result is None
    promote(mate.parent)
    assert record.result.word == "p2win"


def test_a_comments_commands_are_apart_from_its_text():
    node = read("1. e4 {[%clk 0:03:00] good [%csl Ga4]} *", ".pgn")[0].root.children[0]
    assert (node.text, node.commands) == ("good", {"clk": "0:03:00", "csl": "Ga4"})
    node.text = "bad"
    assert node.comment == "[%clk 0:03:00] [%csl Ga4] bad"


def test_an_illegal_move_cannot_be_written_as_the_main_line():
    (record,) = read("1. e4 (1. e5) *", ".pgn")
    promote(record.root.children[1])
    with pytest.raises(InputError, match=r"illegal move 1\. e5"):
        written(record, ".pgn")


def test_the_deepest_nesting_that_is_allowed():
    shuffle = ["Nf3 (Nf3", "Nf6 (Nf6", "Ng1 (Ng1", "Ng8 (Ng8"] * 250
    (record,) = read(" ".join(shuffle) + ")" * 1000 + " *", ".pgn")
    assert shape(read(written(record, ".pgn"), ".pgn")[0]) == shape(record)
    *_, deepest = record.root.walk()
    deepest.play("e4"), deepest.play("d4")
    with pytest.raises(InputError, match="1,000 deep"):
        written(record, ".pgn")


@pytest.mark.parametrize(
    "node",
    [7, {"parent": 5}, {"move": "a9"}, {"nags": ["!"]}, {"properties": {"C": ["a]"]}}, {"fen": ""}],
)
def test_a_bad_node_of_json_is_named(node):
    with pytest.raises(InputError, match='node 1 of "tree"'):
        from_json({"game": "tictactoe", "tree": [{}, node]}, None)


def test_moves_are_numbered_from_the_position():
    state = State.start("chess", "4k3/1P6/8/8/8/8/8/4K3 b - - 3 30")
    assert notation.line_text(state, ["e8d8", "b7b8q"]) == ["Kd8", "b8=Q+"]
    assert [notation.move_number(it) for it in state.after("Kd8 b8Q").history()] == [30, 31, 31]


def test_a_list_has_the_headers_of_games_whose_moves_are_not_played():
    good = '[White "Ann"]\n[Site "?"]\n\n1. e4 e5 2. Nf3 {1-0} Nc6 3. Bb5 $1 a6 0-1\n\n'
    text = good + good.replace("Bb5", "Bb6") + "1. d4 d5 2. c4 e6 3. Nc3 Nf6\n1. c4"
    entries = list_games(text.encode(), ".pgn", load_game("othello"))
    headers = [({"first": "Ann"}, "0-1")] * 2 + [({}, "")] * 2
    assert [(it.tags, it.result) for it in entries] == headers
    with pytest.raises(InputError, match=r"line 9: white's move 3 \(Bb6\)"):
        entries[1].read()
    joined = b"".join(entries[number].source for number in (2, 3, 0))
    assert [it.state.plies for it in read(joined, ".pgn")] == [6, 1, 6]


@pytest.mark.parametrize(
    ("game", "suffix"), [("go", ".sgf"), ("othello", ".ggf"), ("go", ".jsonl")]
)
def test_a_list_in_other_formats(game, suffix):
    tags = {"first": "山田", "second": "B", "event": "Cup"}
    data = writer_for(suffix, load_game(game))(Record(State.start(game).after("d3"), tags=tags))
    entries = list_games(data * 2, suffix, load_game("chess"))
    assert [it.tags for it in entries] == [tags] * 2
    assert [it.tags for it in read(entries[1].source, suffix)] == [tags]


def test_wthor_takes_its_names_from_the_files_that_came_with_it():
    data = reference_data("othello/wth_1980.wtb").read_bytes()
    names = bytes(16) + b"".join(f"Name {n}".encode().ljust(20, b"\0") for n in range(3000))
    entries = list_games(data, ".wtb", load_game("othello"), {"wthor.jou": names})
    assert len(entries) == 160
    assert entries[0].tags["first"] == f"Name {int.from_bytes(data[18:20], 'little')}"


def test_the_public_functions(tmp_path):
    path, errors = tmp_path / "a.pgn", []
    path.write_text(f"{STUDY}\n1. e5 *\n1. d4 *")
    with pytest.raises(InputError, match=r"a\.pgn, game 2: line 2"):
        list(anyply.read_records(path))
    anyply.write_records(path, anyply.read_records(path, on_error=errors.append))
    assert len(errors) == 1 and len(list(read_records(path))) == 2 and "my idea" in path.read_text()
    path.write_text("my diary")
    with pytest.raises(InputError, match="`force=True`"):
        anyply.write_records(path, State.start("chess"))
    with pytest.raises(InputError, match="`records` must be"):
        anyply.write_records(path, ["e4"], force=True)
    assert path.read_text() == "my diary"


def random_tree(spec, rng):
    """Each move follows any earlier node. In Go a side may move twice running."""
    record = Record(State.start(spec))
    nodes = [record.root]
    for _ in range(rng.randrange(25)):
        node = rng.choice([nodes[-1], rng.choice(nodes)])
        if record.game.name == "go" and node.parent:
            state = with_turn(node.state, rng.randrange(2))
            moves = [it for it in state.legal_moves if state.move_text(it) != "pass"]
            if state.plies > node.state.plies:
                if node.children or not moves:
                    continue
                (node := node.extend(state)).is_implied = True
                nodes.append(node := node.play(state.move_text(rng.choice(moves))))
                continue
        if moves := node.state.legal_moves:
            nodes.append(node := node.play(node.state.move_text(rng.choice(moves))))
            node.comment = rng.choice(["", "", "Zoë (a) [b]; 1-0", "[%clk 0:01:00] \\ 山"])
            node.nags = rng.choice([(), (), (1,), (4,)])
    return record


@pytest.mark.parametrize(
    ("spec", "suffix"),
    [
        *[(spec, ".pgn") for spec in ("chess", "chess:variant=960")],
        *[(f"draughts:variant={it}", ".pdn") for it in ("international", "english", "russian")],
        ("go:size=3", ".sgf"),
        ("othello:size=4", ".jsonl"),
    ],
)
def test_any_tree_reads_back(spec, suffix):
    rng = random.Random(1)
    for _ in range(40):
        record = random_tree(spec, rng)
        (copy,) = read(text := written(record, suffix), suffix, spec)
        assert shape(copy) == shape(record), text
        assert [it.state.fen for it in copy.root.walk()] == [
            it.state.fen for it in record.root.walk()
        ]
