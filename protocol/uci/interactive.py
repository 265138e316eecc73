"""The UCI server with the non-standard commands for a terminal: `d`, `perft`, `bench` and so on."""

from ...base.errors import InputError, whole_number
from ...search.control import Control
from ..server import Role, command
from .server import UciServer
from .wire import words_of


class InteractiveUciServer(UciServer):
    @command("d", "board", role=Role.QUERY)
    def _draw(self, _: str) -> None:
        """d | board: draw the board"""
        state = self.state
        game = state.game
        status = state.describe_result() if state.result else f"{game.sides[state.side]} to move"
        self.send(game.draw(state.position), status, f"fen: {state.fen}")

    @command("moves", role=Role.QUERY)
    def _list_moves(self, _: str) -> None:
        """moves: list the legal moves"""
        state = self.state
        legal = [] if state.is_over else state.legal_moves
        self.send(" ".join(["moves:", *map(state.move_text, legal)]))

    @command("move")
    def _move(self, arguments: str) -> None:
        """move M ...: play on the current board"""
        if not (texts := words_of(arguments)):
            raise InputError("move needs a move; see moves")
        state = self.state
        with self.suggesting_game():
            self.state = state.after(texts, state.plies + 1)

    @command("undo")
    def _undo(self, _: str) -> None:
        """undo: take the last move back"""
        if (previous := self.state.previous) is None:
            raise InputError("there is no move to undo")
        self.state = previous

    @command("eval")
    def _evaluate(self, _: str) -> None:
        """eval: the evaluator's score for the side to move, in hundredths"""
        self.send(f"eval: {self.player.evaluate(self.state)}")

    @command("perft", role=Role.SEARCH)
    def _perft(self, arguments: str) -> None:
        """perft N: count the positions N plies ahead"""
        from ...games.perft import Perft

        state, depth = self.state, whole_number(" ".join(words_of(arguments)), "perft's depth")
        perft = Perft(state.game)

        def count(control: Control) -> None:
            control.on_halt(perft.halt)
            self.player.wait_for([perft.call], control=control)
            total = 0 if depth else 1
            for move, leaves in perft.divide(state, depth) if depth else ():
                self.send(f"{state.move_text(move)}: {leaves}")
                total += leaves
            self.send("info string perft was stopped" if control.halted else f"nodes: {total}")

        self.start_search(count)

    @command("bench", role=Role.SEARCH)
    def _bench(self, arguments: str) -> None:
        """bench [DEPTH]: search fixed positions, for the node count and the speed"""
        from ...search.bench import bench

        words = words_of(arguments)
        depth = whole_number(" ".join(words), "bench's depth") if words else None

        def measure(control: Control) -> None:
            reports = list(bench(self.player, control, depth))
            if control.stopped:
                self.notify("bench was stopped")
                return
            nodes = sum(report.nodes for report in reports)
            seconds = max(sum(report.seconds for report in reports), 1e-6)
            if visits := sum(report.lines[0].visits for report in reports):
                self.send(f"best moves' visits: {visits}")  # the count of playouts is fixed
            self.send(f"nodes: {nodes}", f"nodes/s: {int(nodes / seconds)}")

        self.start_search(measure)

    @command("help", role=Role.QUERY)
    def _help(self, _: str) -> None:
        """help: this list"""
        texts = dict.fromkeys(known.run.__doc__ for known in self.commands.values())
        rows = [text.split(": ", 1) for text in texts if text]
        self.send(*(f"  {usage}\n      {meaning}" for usage, meaning in rows))
