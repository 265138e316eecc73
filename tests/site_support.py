"""A stand-in for the bot API of lichess and lidraughts, on loopback. It plays random moves."""

import contextlib
import json
import queue
import random
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

BOT = {"id": "us", "name": "us", "username": "us", "title": "BOT", "rating": 2000, "perfs": {}}
PERSON = {"id": "them", "name": "them", "username": "them", "rating": 2000}
TOKEN = "stand-in"
_SECONDS, _INCREMENT = 3, 0.12  # the clocks stand still, and the bots hold two seconds back


class ChessReferee:
    def __init__(self, variant, fen):
        import chess

        start = chess.STARTING_FEN if fen == "startpos" else fen
        self.board = chess.Board(start, chess960=variant == "chess960")
        self.push = self.board.push_uci

    def turn(self):
        return "white" if self.board.turn else "black"

    def legal(self):
        return [] if self.board.is_game_over() else [[it.uci()] for it in self.board.legal_moves]


class DraughtsReferee:
    """Each jump of a capture is sent alone."""

    def __init__(self, variant, fen):
        from draughts.core.game import Game

        self.board = Game("standard" if variant == "fromPosition" else variant, fen)
        self.push = self.board.push_str_move

    def turn(self):
        return "white" if self.board.whose_turn() == 2 else "black"

    def legal(self):
        moves = [] if self.board.is_over() else self.board.legal_moves()[0]
        return [[f"{start:02}{end:02}" for start, end in move] for move in moves]


class SiteGame:
    def __init__(self, name, referee, variant, colour, fen):
        self.name, self.referee, self.colour, self.fen = name, referee(variant, fen), colour, fen
        title = "From Position" if variant == "fromPosition" else variant.capitalize()
        self.terms = {"id": name, "variant": {"key": variant, "name": title}, "rated": False}
        self.terms |= {"speed": "bullet", "perf": {"name": "Bullet"}, "initialFen": fen}
        self.moves, self.rng = [], random.Random(1)
        self.events, self.outcome = queue.SimpleQueue(), queue.SimpleQueue()

    def challenge(self):
        control = {"type": "clock", "limit": _SECONDS, "increment": 0}
        sides = {"challenger": PERSON, "destUser": BOT, "color": "white"}
        return {"type": "challenge", "challenge": self.terms | sides | {"timeControl": control}}

    def begin(self):
        players = {"white": PERSON, "black": PERSON, self.colour: BOT}
        clock = {"initial": 1000 * _SECONDS, "increment": int(1000 * _INCREMENT)}
        full = {"type": "gameFull", "createdAt": 0, "clock": clock, "state": self._answer()}
        self.events.put(self.terms | players | full)

    def play(self, step):
        if step not in [move[0] for move in self.referee.legal()]:
            self.outcome.put(f"{step} is illegal after {self.moves}")
            return
        self._push([step])
        if self.referee.turn() != self.colour:
            self.events.put(self._state())
            if self.referee.legal():
                self.events.put(self._answer())
            if not self.referee.legal():
                self.events.put(None)
                self.outcome.put("finished")

    def _push(self, steps):
        for step in steps:
            self.referee.push(step)
            self.moves.append(step)

    def _answer(self):
        if self.referee.turn() != self.colour:
            self._push(self.rng.choice(self.referee.legal()))
        return self._state()

    def _state(self):
        state = {"type": "gameState", "moves": " ".join(self.moves)}
        state |= dict.fromkeys(["wtime", "btime"], 1000 * _SECONDS)
        state |= dict.fromkeys(["winc", "binc"], int(1000 * _INCREMENT))
        return state | {"status": "started" if self.referee.legal() else "mate"}


class Site(ThreadingHTTPServer):
    def __init__(self, referee):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/"
        self.referee, self.games, self.events = referee, {}, queue.SimpleQueue()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def challenge(self, variant, colour, fen="startpos"):
        name = f"game{len(self.games):04}"
        game = self.games[name] = SiteGame(name, self.referee, variant, colour, fen)
        self.events.put(game.challenge())
        return game


def _next_event(events):
    try:
        return events.get(timeout=3)
    except queue.Empty:
        return {}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        site, path = self.server, self.path.partition("?")[0]
        if path == "/api/stream/event":
            self._stream(site.events)
        elif path.startswith("/api/bot/game/stream/"):
            self._stream(site.games[path.rpartition("/")[2]].events)
        else:
            self._reply({"/api/account": BOT, "/api/account/playing": {"nowPlaying": []}}.get(path))

    def do_POST(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        site = self.server
        if found := re.search(r"/(game\d+)/(\w+)/?(\w*)", self.path):
            game, action = site.games[found[1]], found[2]
            if action == "accept":
                game.begin()
                site.events.put({"type": "gameStart", "game": {"id": game.name}})
            elif action == "move":
                game.play(found[3])
            elif action != "chat":
                game.outcome.put(action)
        self._reply({TOKEN: {"scopes": "bot:play"}} if "/token/" in self.path else None)

    def _reply(self, value):
        body = json.dumps(value or {}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def _stream(self, events):
        """A line for each event, up to None. As on the sites, blank lines keep it alive."""
        self.send_response(200)
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        with contextlib.suppress(OSError):
            while (event := _next_event(events)) is not None:
                line = (json.dumps(event).encode() if event else b"") + b"\n"
                self.wfile.write(b"%x\r\n%s\r\n" % (len(line), line))
            self.wfile.write(b"0\r\n\r\n")

    def log_message(self, *_):
        pass
