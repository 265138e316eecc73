import asyncio
import base64
import http.client
import itertools
import json
import random

import pytest

from anyply import load_game
from support import anyply, starting

aiohttp = pytest.importorskip("aiohttp")


def get(address, path="/", **headers):
    connection = http.client.HTTPConnection(address.removeprefix("http://"), timeout=60)
    connection.request("GET", path, headers=headers)
    with connection.getresponse() as response:
        connection.close()
        return response


def exchange(address, *lines, origin=""):
    async def run():
        async with (
            aiohttp.ClientSession() as session,
            session.ws_connect(
                f"{address}/engine", origin=address if origin == "" else origin
            ) as ws,
        ):
            await ws.send_str("\n".join([*lines, "sync"]))
            answers = []
            while "synced" not in answers:
                answers += (await ws.receive_str()).splitlines()
            return answers[:-1]

    return asyncio.run(run())


def data(lines):
    return [json.loads(line.removeprefix("data ")) for line in starting(lines, "data ")]


def load(suffix, content):
    return f"load {suffix} {base64.b64encode(content.encode()).decode()}"


def test_only_the_page_is_served(address):
    page = get(address)
    assert page.status == 200 and "default-src 'self'" in page.headers["Content-Security-Policy"]
    for path in "/race.py", "/../web.py", "/%2e%2e/web.py", "/page/../../web.py":
        assert get(address, path).status == 404


def test_host_and_origin_are_checked(address):
    assert get(address, Host="localhost:9").status == 200
    for host in "board.example", "127.0.0.1.example", "localhost.example:80", "":
        assert get(address, Host=host).status == 403
    assert get(address, Origin="http://board.example").status == 403
    for origin in None, "null", "http://board.example", "http://127.0.0.1:1":
        with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
            exchange(address, origin=origin)


def test_it_speaks_ugi(address):
    settings = "setoption name Game value bachet", "setoption name Level value 10"
    lines = exchange(address, *settings, "position fen 4 1", "go depth 9")
    assert lines[-1] == "bestmove 1"


def test_no_request_can_name_a_file(address, folder):
    (folder / "other.py").write_text("open('ran', 'w')")
    (folder / "table").write_text("1 2 3\n4 5 6\n7 8 9\n")
    refused = [
        *(f"setoption name Game value {name}" for name in ("other.py", "race.py", "go:/other.py")),
        *(f"setoption name evaluator value {it}" for it in ("other.py", "table", folder / "table")),
        "heat table",
        "setoption name Hash value 1000",
    ]
    lines = exchange(address, "setoption name Game value tictactoe", *refused)
    assert len(starting(lines, "info string error: ")) == len(lines) == len(refused)
    record = json.dumps({"game": "other.py", "moves": []})
    assert "error" in data(exchange(address, load(".jsonl", record), "record 1"))[0]
    assert not (folder / "ran").exists()


def test_a_record_goes_out_and_comes_back(address):
    texts, result = ["32-28", "19-23", "28x19"], {"winner": 1, "reason": "resignation"}
    tree = [{}, *({"move": text} for text in texts)]
    record = {"game": "draughts", "tree": tree, "tags": {"first": "Zoë"}, "declared": result}
    text = base64.b64decode(data(exchange(address, f"export .pdn {json.dumps([record])}"))[0])
    assert b"1. 32-28 19-23 2. 28x19" in text
    rows, first = data(exchange(address, load(".txt", 2 * text.decode()), "list", "record 1"))
    assert len(rows) == 2
    back = first["record"]
    assert (back["spec"], back["tags"]["first"]) == ("draughts", "Zoë")
    assert [node["move"] for node in back["tree"][1:]] == texts
    assert back["declared"]["text"].startswith("black wins")


def test_any_lines_leave_the_board_as_it_was(address):
    rng = random.Random(1)
    commands = ["load", "record", "export", "heat", "view", "describe", "setoption"]
    words = ["", ".pdn", ".ggf", ".wtb", "jsonl", "{}", "[", '{"moves":7}', "AAAA", "-1", "1", "\0"]
    noise = [" ".join([rng.choice(commands), *rng.choices(words, k=2)]) for _ in range(300)]
    setting = "setoption name Game value tictactoe", "position startpos moves b2"
    lines = exchange(address, *setting, *noise, "view")
    assert data(lines)[-1]["pieces"] == {"b2": [0, 0]}
    assert not [line for line in lines if "Error: " in line]


def test_a_port_in_use_is_explained(address):
    done = anyply("board", "--no-browser", "--game", "bachet", "--port", address.split(":")[2])
    assert done.returncode == 1 and "try another --port" in done.stderr


def pasted(address, text, game, position="startpos"):
    settings = f"setoption name Game value {game}", f"position {position}"
    lines = exchange(address, *settings, f"paste {json.dumps(text)}")
    return data(lines)[0] if data(lines) else lines[0]


FEN = "4k3/8/8/8/8/8/4P3/4K3 b - - 0 30"
OTHELLO = "-" * 27 + "OX------XO" + "-" * 27 + " O"


@pytest.mark.parametrize(
    "shown, text, game, texts",
    [
        ("othello", f"\ufeff {FEN}\r\n", "chess", ""),
        ("othello", f"position fen {FEN} moves e8e7", "chess", "e8e7"),
        ("othello", f'{FEN[:-5]} bm Ke7; id "x";', "chess", ""),
        ("othello", "e4 e5 Nf3", "chess", "e2e4 e7e5 g1f3"),
        ("othello", "1.e4 {best} e5 (1...c5) 2.Nf3! 1-0", "chess", "e2e4 e7e5 g1f3"),
        ("go", '[White "Zoë"]\r\n\r\n1.\u00a0e4 e5 *', "chess", "e2e4 e7e5"),
        ("go", "F5D6C3", "othello", "f5 d6 c3"),
        ("go", "E4, E5, pass", "go:size=9", "e4 e5 pass"),
        ("chess", "1. f5 d6 2. c3", "othello", "f5 d6 c3"),
        ("chess", "f5 d6\nc3 d3", "othello", "f5 d6 c3 d3"),
        ("chess", "d4 k10 q16", "go:size=19", "d4 k10 q16"),
        ("chess", OTHELLO, "othello", ""),
        ("chess", "(;GM[Othello]TY[8]B[f5]W[d6];)", "othello", "f5 d6"),
        ("chess", "32-28 19-23 28x19", "draughts", "32-28 19-23 28x19"),
        ("chess", "1. 11-15 23-19", "draughts:variant=english", "11-15 23-19"),
        ("chess", "W:W31,K46:B1,2", "draughts", ""),
        ("draughts:variant=brazilian", "1. c3-d4", "draughts:variant=brazilian", "c3-d4"),
        ("chess", "(;SZ[13]KM[7.5]CA[GB2312]PB[古力];B[dd])", "go:size=13", "d10"),
        ("chess", "Q16 D4 Q3", "go:size=19", "q16 d4 q3"),
        ("chess", "\n".join(["." * 13] * 12 + ["X" + "." * 12, "O"]), "go:size=13", ""),
        ("chess", "XO------- X", "tictactoe", ""),
        ("chess", '{"game": "bachet", "moves": ["2"]}', "bachet", "2"),
        ("tictactoe", "1. b2 a1 2. c3", "tictactoe", "b2 a1 c3"),
        ("racetofive", "1 2 2", "racetofive", "1 2 2"),
    ],
)
def test_pasted_text_finds_its_game(address, shown, text, game, texts):
    record = pasted(address, text, shown)["record"]
    assert record["spec"] == (game if game == "racetofive" else load_game(game).spec)
    main_line = itertools.takewhile(lambda node: "parent" not in node, record["tree"][1:])
    assert [node["move"] for node in main_line] == texts.split()


def test_pasted_moves_may_go_on_from_the_shown_position(address):
    answer = pasted(address, "2. Nf3 Nc6 3. Bb5", "chess", "startpos moves e2e4 e7e5")
    assert [node.get("label") for node in answer["record"]["tree"]][-2:] == ["Nc6", "Bb5"]


@pytest.mark.parametrize(
    "text", ["1. e4 e5 *\n\n1. d4 d5 *", f"{FEN}\n{FEN}", "X-------- O\n-X------- O"]
)
def test_several_pasted_games_make_a_file(address, text):
    file = pasted(address, text, "chess")["file"]
    assert len(data(exchange(address, load(file["suffix"], file["text"]), "list"))[0]) == 2


@pytest.mark.parametrize(
    "text, cause",
    [
        ("Dear Ann, here is my game", "is no record, position or list of moves"),
        ("https://lichess.org/abcd1234", "is no record, position or list of moves"),
        (" \n", "there is no text"),
        ("e4 e5 Ke3", "Ke3"),
        ("e4 e5 f5", "as moves of chess"),  # though Go allows these, and the next
        ("f5d6c3a1", "a1"),
        ("x " * 1000, "is no record"),
        ("x " * 500_000, "is no record"),
        ("1. e4 e5 2. Ke3 1-0", "Ke3"),
        ("8/8/8/8/8/8/8/4K3 w - - 0 1", "black has no king"),
        ("W:W31,77:B1", "77"),
    ],
    ids=lambda text: text[:20],
)
def test_pasted_text_that_fits_no_game_is_refused_with_its_cause(address, text, cause):
    assert cause in pasted(address, text, "draughts")


@pytest.mark.parametrize(
    "game, position, captured, remark",
    [
        ("chess", "startpos moves e4 d5 exd5 e5 dxe6 Qh4 exf7", {(1, "pawn"): 3}, "check"),
        (
            "chess",
            "fen r3k3/1P6/8/8/8/8/8/4K2R w K - 0 1 moves O-O Kd7 bxa8=Q",
            {(1, "rook"): 1},
            "",
        ),
        ("othello", "startpos moves f5 d6", {}, ""),
        (
            "draughts",
            "startpos moves 32-28 19-23 28x19",
            {(1, "man"): 1},
            "a capture is compulsory",
        ),
        ("draughts", "fen W:W32:B27,17,1", {}, "a capture of 2 pieces is compulsory"),
        ("go:size=5", "startpos moves a2 a1 b2 b1 c1", {(1, "piece"): 2}, ""),
        ("go:size=5,suicide=true", "startpos moves a2 a1 b2 e5 c1 b1", {(1, "piece"): 2}, ""),
    ],
)
def test_captures_are_counted_and_explained(address, game, position, captured, remark):
    lines = exchange(address, f"setoption name Game value {game}", f"position {position}", "view")
    (view,) = data(lines)
    names = [kind["name"].replace("stone", "piece") for kind in view["kinds"]]
    found = {(it["piece"][0], names[it["piece"][1]]): it["count"] for it in view["captured"]}
    assert (found, view["remark"]) == (captured, remark)
