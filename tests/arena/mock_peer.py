"""Takes its limits as a real engine does: `mock_peer.py PEER`. It plays only Othello's f5.

Before a GTP move it says for how many seconds the real engine would think.

    edax       over GTP, has a move's time from the main time; over NBoard, ignores the clock
    egaroucid  has no time commands, and begins each line of `list_commands` with `=`
    standard   follows the GTP specification; `no-time_left` too, but lacks that command
    stockfish  searches for ever after a bare `go`
"""

import sys

peer = sys.argv[1]
commands = ["name", "version", "play", "genmove"]
commands += ["time_settings"] * (peer != "egaroucid")
commands += ["time_left"] * (peer in ("edax", "standard"))
seconds = None
for line in sys.stdin:
    word, *rest = line.split()
    reply = "=\n"
    if word == "list_commands":
        reply = "= " + ("\n= " if peer == "egaroucid" else "\n").join(commands) + "\n"
    elif word in ("name", "version"):
        reply = f"= {peer.title() if word == 'name' else '4.6'}\n"
    elif word.startswith("time_") and word not in commands:
        reply = "? unknown command\n"
    elif word == "time_settings":
        main, period, _ = map(int, rest)
        seconds = max(main, 0.1) if peer == "edax" else main + period
    elif word == "time_left" and peer != "edax":
        seconds = int(rest[1]) + period * (rest[2] == "0")
    elif word == "genmove":
        reply = f"thinks {seconds}\n= f5\n"
    elif word == "set":
        reply = f"set myname {peer.title()}{rest[1]}" * (rest[0] == "depth")
    elif word == "go":
        reply = "=== f5 0.00 0.0" if peer != "stockfish" else "bestmove f5" * bool(rest)
    elif word in ("ping", "uci", "isready"):
        reply = {"ping": "pong", "uci": "id name Stockfish 17\nuciok", "isready": "readyok"}[word]
    print(reply, flush=True)
