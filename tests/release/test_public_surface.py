"""The public surface of releases 0.1.0 to 0.3.0. Adding to it passes; taking from it fails."""

import asyncio
import inspect
import json
import re
import subprocess
import urllib.request

import pytest

import anyply as package
from release.pins import UNCOMPILED
from support import ANYPLY, PATIENCE, ROOT, anyply, starting, talk

NAMES = """Player Limits State load_game InputError Game Board Cell Piece WIN DRAW LOSS Evaluator
    U64 bit lowest popcount __version__
    CellGame Dataset selfplay train match analyse read_records write_records make_book build_tables
    net_evaluator squares_evaluator save_evaluator
    playtest ratings tune bench policy_evaluator"""
MEMBERS = {
    "Player": "game set_option new_game think evaluate prepare",
    "Report": "move score lines depth nodes seconds",
    "Score": "unit value",
    "Line": "score moves visits win_rate prior",
    "State": """start play after legal_moves move_text parse_move fen side plies position previous
        history result is_over inputs cells variables observation action""",
    "Result": "winner reason margin",
    "Game": """start moves play outcome side hash drawn reversible_plies planes phase captures
        forced priority move_key playout_move move_text move_path set_up position_text
        parse_position draw ending tables patterns name sides max_moves max_depth pass_move board
        phases clear_lead default_evaluator default_search
        plies_to_draw is_quiet count_moves is_over counts_material goal_text
        has_winning_material actions extra_planes fill_planes fill_owners""",
    "Evaluator": "evaluate for_thread",
    "CellGame": """start moves play outcome move_text name sides max_moves look goal_text symmetry
        second_view layout_lines variables edge_owners extra_planes""",
    "Dataset": """inputs scores results moves game_ids quiet batches game games positions
        observations policies""",
    "Batch": "inputs scores results moves game_ids quiet observations policies",
    "Record": "game state fen moves result tags comments warning",
    "Progress": "task done total note",
    "Analysis": "summaries records",
}
WORKERS = "concurrency cluster progress notify"
# A call's parameters in order; after *, those that are given only by name.
PARAMETERS = {
    "Player": "options notify",
    "Player.set_option": "name value",
    "Player.think": "state limits * on_report",
    "Player.evaluate": "state",
    "Limits": "* depth nodes mate movetime clock increment moves_to_go searchmoves",
    "State.start": "game fen",
    "State.play": "move",
    "State.after": "texts",
    "State.move_text": "move",
    "State.parse_move": "text",
    "State.action": "move",
    "load_game": "spec",
    "Board": "rows columns cells pieces symmetry second_view * look piles",
    "Board.grid": "columns rows * upward bit symmetry second_view look",
    "Cell": "name row column bit",
    "Piece": "name symbols value * figure",
    "Evaluator.evaluate": "game pos",
    "Game.moves": "pos out",
    "Game.play": "pos move",
    "Game.captures": "pos out",
    "Game.priority": "pos move depth",
    "Game.move_key": "move",
    "Game.playout_move": "pos moves drawn_move",
    "Game.move_text": "pos move",
    "Game.move_path": "pos move",
    "Game.set_up": "planes side",
    "Game.parse_position": "text",
    "Game.plies_to_draw": "pos",
    "Game.is_quiet": "pos move",
    "Game.count_moves": "pos scratch",
    "Game.is_over": "pos scratch",
    "Game.has_winning_material": "pos side",
    "Game.fill_planes": "pos planes",
    "Game.fill_owners": "pos owners",
    "CellGame.start": "cells",
    "CellGame.moves": "cells side",
    "CellGame.play": "cells side move",
    "CellGame.outcome": "cells side",
    "CellGame.move_text": "move",
    "Dataset": "folders game notify",
    "Dataset.batches": "size",
    "selfplay": f"game games * minutes out nodes evaluator search seed {WORKERS}",
    "train": f"kind game out * games minutes seed force {WORKERS}",
    "match": f"""game engines games * each out gauntlet seed openings opening_plies in_order
        max_plies win draw resign sprt until_clear plot export log force {WORKERS}""",
    "analyse": """games * game depth nodes movetime options engine only saved out force
        concurrency progress notify""",
    "ratings": "sources * anchor game progress notify",
    "tune": f"game engine params games * out plot seed openings force {WORKERS}",
    "bench": "game * depth options notify",
    "playtest": f"game * minutes games nodes seed plot export force {WORKERS}",
    "policy_evaluator": "game model batch",
    "make_book": f"game out * records plies min_games minutes nodes evaluator force {WORKERS}",
    "build_tables": "game pieces out * concurrency force progress notify",
    "read_records": "path game on_error",
    "write_records": "path records force",
    "net_evaluator": "game weights biases activation",
    "squares_evaluator": "game table",
    "save_evaluator": "evaluator path * force",
}

COMMANDS = "anyply anyply-othello anyply-draughts anyply-checkers anyply-chess anyply-go"
TRAINING = "--game --out --minutes --games --seed --concurrency --cluster"
OPPONENT = "--game --option --side --level --evaluator --movetime --fen --agent"
# Each command's flags, with the words that they offer as choices.
FLAGS = {
    "": """--game --option --version --protocol gtp hub nboard uci
        play board match train analyse replay check warm selfplay book tables
        --agent ratings tune bench playtest""",
    "play": f"{OPPONENT} --no-colour --no-color",
    "board": f"{OPPONENT} --port --no-browser",
    "match": """--game --engine --each --games --out --gauntlet --seed --concurrency --cluster
        --openings --opening-plies --in-order --max-plies --win --draw --sprt --until-clear --json
        --plot --export --log --force --resign agent initstr st
        name cmd proto dir arg depth nodes movetime tc timemargin timeout option ponder restart""",
    "analyse": """--game --option --depth --nodes --movetime --only --json --out --plot
        --concurrency --engine --force --saved""",
    "replay": "--game --json --board --out --force",
    "check": "--game --seed",
    "warm": "--game --option",
    "train regression": f"""{TRAINING} --recipe rounds classic --records --plot --start --match
        --features patterns squares --stages --nodes --explore --blend --ridge --smoothing
        --data --force --json""",
    "train evolve": f"""{TRAINING} --generations --recipe strategy classic --start --plot --layers
        --activation relu sigmoid tanh --population --opponent --depth --history --force
        --json""",
    "train matchbox": f"{TRAINING} --show --log --play majority drawing --force --json",
    "train nnue": f"""{TRAINING} --force --data --rounds --start --plot --units --nodes --epochs
        --search auto alphabeta mcts --blend --match --json --rate""",
    "train alphazero": f"""{TRAINING} --force --data --rounds --start --plot --also --blocks
        --channels --nodes --json""",
    "selfplay": f"{TRAINING} --nodes --evaluator --search alphabeta mcts",
    "ratings": "--anchor --game --json",
    "tune": """--game --engine --param --games --out --json --plot --seed --cluster --concurrency
        --force --openings --opening-plies --in-order --max-plies --win --draw --resign""",
    "bench": "--game --depth --option",
    "playtest": """--game --json --nodes --seed --plot --export --minutes --games --cluster
        --concurrency --force""",
    "book": """--game --out --force --records --plies --min-games --minutes --nodes --evaluator
        --concurrency --cluster""",
    "tables": "--game --pieces --out --concurrency --force",
}

SEARCHES = "auto alphabeta mcts random greedy tactical minimax mean fewest-replies most-moves"
TECHNIQUES = """auto none quiescence forced-extension singular-extension reductions
    null-move futility endings probcut light-playouts quiescence-table
    adaptive-reductions continuation-history see-pruning correction-history shallow-ordering"""
GAMES = """draughts chess tictactoe bachet:stones=21,take=3 go:size=9,komi=6.5
    othello:size=4 othello:size=6 chess:variant=960 draughts:variant=international
    draughts:variant=english draughts:variant=russian draughts:variant=brazilian
    go:rules=japanese go:rules=aga go:rules=nz"""
# Each option's type, and values that it takes.
OPTIONS = {
    "Game": ("string", GAMES),
    "Evaluator": ("string", "auto none material squares regression nnue"),
    "Search": ("combo", SEARCHES),
    "Hash": ("spin", "1 64"),
    "Threads": ("spin", "1 2"),
    "MultiPV": ("spin", "1 1000"),
    "Level": ("spin", "1 10"),
    "Seed": ("spin", f"0 {2**63 - 1}"),
    "Ponder": ("check", "true false"),
    "Move Overhead": ("spin", "0 10000"),
    "Resign": ("spin", "0 50"),
    "Techniques": ("string", f"{TECHNIQUES} -null-move,-futility +probcut"),
    "Agent": ("string", "none"),
    "Book": ("string", "none"),
    "Tables": ("string", "none"),
    "UCI_Elo": ("spin", "1500"),
    **dict.fromkeys(
        ["UCI_LimitStrength", "UCI_AnalyseMode", "UCI_ShowWDL", "UCI_Chess960"],
        ("check", "true false"),
    ),
}
GTP_COMMANDS = """anyply-limits anyply-options anyply-position anyply-set_option anyply-why
    boardsize clear_board final_score final_status_list fixed_handicap genmove gogui-rules_board
    gogui-rules_board_size gogui-rules_final_result gogui-rules_game_id gogui-rules_legal_moves
    gogui-rules_side_to_move help kgs-time_settings known_command komi list_commands list_games
    loadsgf lz-analyze lz-genmove_analyze name place_free_handicap play protocol_version quit
    reg_genmove set_free_handicap set_game showboard time_left time_settings undo version
    kata-analyze kata-genmove_analyze kgs-genmove_cleanup kgs-rules printsgf stop
    kata-set-rules kata-get-rules kata-set-param kata-get-param kata-raw-nn kata-time_settings
    clear_cache"""
HUB_PARAMETERS = (
    "variant evaluator search hash threads level book tables seed move-overhead techniques"
)
# A script for each other protocol, and how the lines of its answer begin, in order.
DIALOGUES = {
    "uci": (
        "ugi / debug on / register later / setoption name Hash value 1 / isready / uginewgame"
        " / ucinewgame / position startpos moves f5 / move d6 / undo / moves / d / eval"
        " / query p1turn / query gameover / query result / perft 2"
        " / go depth 1 searchmoves f4"
        " / go nodes 9 / go mate 1 depth 1 / go movetime 9 / go p2time 99 p2inc 1 movestogo 5"
        " / go btime 99 binc 1 / go infinite / stop / go ponder depth 1 / ponderhit / quit",
        "id name/ugiok/readyok/moves:/fen:/eval:/response false/response false"
        "/response none/nodes: 14/bestmove f4" + "/bestmove " * 7,
    ),
    "hub": (
        "hub / set-param name=tt-size value=16 / init / ping / new-game / pos moves=32-28"
        " / level depth=1 / go think / go analyze / stop / go ponder / ponder-hit / quit",
        "id name=anyply/param name=variant/wait/ready/pong" + "/done move=" * 3,
    ),
    "nboard": (
        "nboard 2 / set nodes 99 / set movetime 500 / set depth 1 / set contempt 0 / ping 1"
        " / set game (;GM[Othello]BO[8 " + "-" * 27 + "O*------*O" + "-" * 27 + " *]B[F5];)"
        " / move d6 / go / hint 1 / analyze / learn",
        "set myname/pong 1/=== /search /analysis /learned",
    ),
}
ANALYSE_KEYS = """game ply side move best score mate loss mark depth pv exact played_score
    played_mate chance chance_lost points points_lost"""
POSITION_KEYS = "game id fen side best score mate depth pv exact solved"
# Of what the library's functions return.
RESULT_KEYS = {
    "make_book": "out positions moves games",
    "build_tables": "tables built bytes longest",
    "train": "kind game out seed games rounds match boxes against_mcts",
    "against_mcts": "games score movetime",
    "ratings": "advantage groups engines",
    "rated engine": "name games score elo elo_low elo_high group",
    "bench": "nodes nps",
    "playtest": """games repeats nodes first_score first_score_low first_score_high draws unfinished
        endings mean_plies least_plies most_plies mean_moves most_moves thought thought_wins
        first_moves solved""",
    "thought": "opponent_nodes score",
    "first move": "move score proven",
}
SPRT_KEYS = "elo0 elo1 alpha beta model llr bounds"


def missing(wanted, found):
    return sorted(set(wanted.split()) - set(found))


def test_the_packages_names():
    assert [name for name in NAMES.split() if not hasattr(package, name)] == []
    assert issubclass(package.InputError, ValueError)
    assert (package.WIN, package.DRAW, package.LOSS) == (1, 0, -1)
    word = package.bit(63) | package.U64(12)
    assert (package.lowest(word), package.popcount(word)) == (2, 3)


def test_their_members():
    player = package.Player({"Game": "tictactoe"})
    state = package.State.start(player.game).after("a1 b1 a2 b2")
    report = player.think(state, package.Limits(depth=2))
    objects = {"Player": player, "Report": report, "Score": report.score, "Line": report.lines[0]}
    objects |= {"State": state, "Result": state.play(report.move).result}
    objects |= {"Game": type("Mine", (package.Game,), {})(), "Evaluator": package.Evaluator()}
    heard, analysis = [], package.analyse(state, depth=2)
    data = package.selfplay("tictactoe", 2, concurrency=1, progress=heard.append)
    objects |= {"Dataset": data, "Batch": next(data.batches(1)), "Progress": heard[0]}
    objects |= {
        "Analysis": analysis,
        "Record": analysis.records[0],
    }
    objects["CellGame"] = type("Mine", (package.CellGame,), {})
    for owner, names in MEMBERS.items():
        assert missing(names, dir(objects[owner])) == [], owner
    assert (report.score.unit, report.score.value, objects["Result"].winner) == ("mate", 1, 0)


@pytest.mark.parametrize("call", PARAMETERS)
def test_a_call_takes_its_arguments_by_place_and_by_name(call):
    owner, _, member = call.partition(".")
    function = getattr(getattr(package, owner), member) if member else getattr(package, owner)
    signature = inspect.signature(function)
    ordered, _, named = (part.split() for part in PARAMETERS[call].partition("*"))
    ordered = ["self"] * ("self" in signature.parameters) + ordered
    bound = signature.bind(*ordered, **{name: name for name in named}).arguments
    assert bound == {name: name for name in ordered + named}
    assert signature.bind(**bound).arguments == bound


@pytest.mark.parametrize("command", FLAGS)
def test_a_commands_flags(command, run):
    code, out, _ = run(*command.split(), "--help")
    words = re.findall(r"[\w-]+", out.partition("\nexample")[0])
    assert code == 0 and missing(FLAGS[command], words) == []


def test_the_handshake_lists_the_options():
    lines = talk("ugi", env=UNCOMPILED)
    for name, (kind, _) in OPTIONS.items():
        assert starting(lines, f"option name {name} type {kind} ")
    assert "option name Clear Hash type button" in lines
    assert starting(lines, "option name GTP_Name type string ")


def test_each_games_command_is_installed():
    scripts = (ROOT / "setup.cfg").read_text().partition("console_scripts")[2]
    assert missing(COMMANDS, scripts.split()) == []


@pytest.mark.parametrize("name", OPTIONS)
def test_an_option_takes_its_values(name):
    values = OPTIONS[name][1].split()
    script = " / ".join(f"setoption name {name} value {it}" for it in [*values, "nonsense"])
    (complaint,) = talk(script, *["--game=chess"] * (name == "Tables"), env=UNCOMPILED)
    assert complaint.startswith("info string " + ("warning" if name == "Tables" else "error"))
    assert "nonsense" in complaint


def test_gtps_commands():
    lines = talk("list_commands", "gtp", "--game", "othello", env=UNCOMPILED)
    assert missing(GTP_COMMANDS, " ".join(lines).split()) == []


def test_hubs_parameters():
    names = re.findall(r"param name=(\S+)", " ".join(talk("hub", env=UNCOMPILED)))
    assert missing(HUB_PARAMETERS, names) == []


@pytest.mark.parametrize("protocol", DIALOGUES)
def test_the_other_protocols_commands(protocol):
    script, beginnings = DIALOGUES[protocol]
    lines = talk(script, "--protocol", protocol, env=UNCOMPILED)
    assert not [line for line in lines if "error" in line or "unknown" in line]
    rest = iter(lines)
    for beginning in beginnings.split("/"):
        assert any(line.startswith(beginning) for line in rest), (beginning, lines)


def test_the_json_keys_that_the_stored_files_do_not_show(tmp_path):
    """test_stored_files.py has those of a record, of `replay` and of `match`."""

    def first_row(*arguments, stdin=""):
        done = anyply(*arguments, "--json", stdin=stdin, env=UNCOMPILED, cwd=tmp_path)
        return json.loads(done.stdout.splitlines()[0])

    record = '{"game": "tictactoe", "moves": "a1 b1 a2 b2 a3", "result": "p2win"}'
    row = first_row("analyse", "-", "--depth", 1, "--concurrency", 1, stdin=record)
    assert missing(ANALYSE_KEYS, row) == []
    row = first_row("analyse", "-", "--game=tictactoe", "--depth=1", stdin="XX-OO---- X; bm c1")
    assert missing(POSITION_KEYS, row) == []
    assert "warning" in first_row("replay", "-", stdin=record)
    assert missing("file number error", first_row("replay", "-", stdin='{"game": "go"}')) == []
    engines = ["--engine", "depth=1", "--engine", "depth=2", "--sprt", "elo0=0 elo1=5"]
    result = first_row("match", "--game", "bachet", *engines, "--games", 2, "--out", "match")
    assert missing(SPRT_KEYS, result["sprt"]) == []


def test_the_keys_of_the_librarys_results(tmp_path, monkeypatch):
    """test_stored_files.py has those of `tune`."""
    monkeypatch.setenv("ANYPLY_UNCOMPILED", "1")
    (records := tmp_path / "a.jsonl").write_text(
        '{"game": "tictactoe", "moves": "a1", "result": "draw",'
        ' "tags": {"first": "a", "second": "b"}}'
    )
    results = {
        "make_book": package.make_book("tictactoe", tmp_path / "a.book", records=records),
        "build_tables": package.build_tables("draughts", 2, tmp_path / "tables", concurrency=1),
        "train": package.train("matchbox", "bachet", tmp_path / "a.sqlite", games=2),
        "ratings": package.ratings(records),
        "bench": package.bench("bachet", depth=1),
        "playtest": package.playtest("bachet:stones=4", games=3, nodes=64, concurrency=1),
    }
    results |= {"against_mcts": results["train"].against_mcts}
    results |= {"rated engine": results["ratings"].engines[0]}
    results |= {"thought": results["playtest"].thought[0]}
    results |= {"first move": results["playtest"].first_moves[0]}
    for name, keys in RESULT_KEYS.items():
        assert missing(keys, results[name]) == [], name


def test_the_boards_routes():
    aiohttp = pytest.importorskip("aiohttp")

    async def handshake(address):
        async with (
            aiohttp.ClientSession() as session,
            session.ws_connect(f"{address}/engine", origin=address) as socket,
        ):
            await socket.send_str("ugi")
            heard = ""
            while "ugiok" not in heard:
                heard += await socket.receive_str(timeout=PATIENCE)
            return heard

    command = [*ANYPLY, "board", "--no-browser", "--game", "tictactoe"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline())[0]
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with opener.open(f"{address}/", timeout=PATIENCE) as page:
                assert page.headers.get_content_type() == "text/html"
                files = re.findall(r'(?:src|href)="([\w./-]+)"', page.read().decode())
            assert files
            for file in files:
                with opener.open(f"{address}/{file.lstrip('/')}", timeout=PATIENCE) as response:
                    assert response.read()
            assert "id name anyply" in asyncio.run(handshake(address))
        finally:
            server.kill()
