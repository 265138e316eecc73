import asyncio
import base64
import http.client
import json
import random

import pytest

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
