"""An opponent that misbehaves: `mock_engine.py PROTOCOL FAULT [MOVE] [PID_FOLDER]`.

It answers every request with MOVE; or with none given, plays tic-tac-toe's first free cell.
"""

import os
import signal
import subprocess
import sys
import time

protocol, fault, move, pid_folder = [*sys.argv[1:], "", ""][:4]
CELLS = [column + row for row in "123" for column in "abc"]
OPTIONS = """option name Hash type spin default 1 min 1 max 9
option name Own Book type check default false
option name Style type combo default Solid var Solid var Very Risky"""
PARAMS = """param name=hash value=1 type=int min=1 max=9
param name=own-book value=false type=bool
param name=style value=solid type=enum values="solid risky\""""
REPLIES = {
    "uci": f"{OPTIONS}\nuciok",
    "ugi": f"{OPTIONS}\nugiok",
    "isready": "readyok",
    "hub": f"{PARAMS}\nwait",
    "init": "ready",
}


def say(text):
    end = " \r\n" if fault == "crlf" else "\n"
    sys.stdout.buffer.write((text + "\n").replace("\n", end).encode())
    sys.stdout.flush()


def note(pid):
    if pid_folder:
        open(os.path.join(pid_folder, str(pid)), "w").close()


def answer(chosen):
    if fault == "crash":
        print("out of cheese", file=sys.stderr, flush=True)
        os._exit(3)
    if fault in ("hang", "hang-with-child"):
        if fault == "hang-with-child":
            note(subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"]).pid)
        time.sleep(600)
    while fault == "babble":
        say("info string " + "la" * 100)
    if fault == "stderr":
        print("x" * (1 << 20), file=sys.stderr, flush=True)
    if fault == "slow":
        time.sleep(0.3)
    if fault == "noise":
        sys.stdout.buffer.write(b"\xff\xfe\0\ninfo score cp\ninfo score cp x depth\n\n\t\n")
    if fault.startswith("score="):
        say(f"info depth 7 score cp {fault[6:]}\ninfo multipv 2 score cp 1\ninfo string score cp 2")
    if fault.startswith("pv="):
        following = next(cell for cell in CELLS if cell not in (*played, chosen))
        say(f"info depth 1 pv {chosen} " + fault[3:].format(move=chosen, next=following))
    if fault.startswith("ponder="):  # it expects the free cell with that index
        free = [cell for cell in CELLS if cell not in (*played, chosen)] or ["z9"]
        chosen += f" ponder {free[int(fault[7:])]}"
    chosen = {"illegal": "z9", "resign": "resign"}.get(fault, chosen)
    forms = {"gtp": "= {}\n", "hub": "done move={}", "nboard": "=== {}"}
    say(forms.get(protocol, "bestmove {}").format(chosen))


note(os.getpid())
if fault == "stillborn":
    sys.exit("no licence file")
if fault == "stubborn":
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
played = []
for line in sys.stdin:
    word, *rest = line.split()
    if word == "position":
        played = rest
    if word in ("go", "genmove", "ponderhit", "stop") and "ponder" not in rest:
        answer(move or next(cell for cell in CELLS if cell not in played))
        if fault == "one-move":
            break
    elif word == "quit":
        break
    elif protocol == "gtp":
        say("=\n")
    elif word == "ping":
        say(" ".join(["pong", *rest]))
    elif word in REPLIES:
        say(REPLIES[word])
if fault == "stubborn":
    time.sleep(600)
