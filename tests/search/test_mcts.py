import functools
import random

import numpy as np
import pytest

from anyply.games.parts.simulator import simulator_for
from anyply.games.rules import rules_of
from anyply.games.state import State
from anyply.games.tictactoe import TicTacToe, has_line
from anyply.jit.bits import bit
from anyply.jit.call import Call
from anyply.search.limits import Limits
from anyply.search.mcts.tree import LEAF, ROOT
from anyply.search.mcts.uct import UctSearcher
from anyply.search.player import Player
from anyply.search.scores import to_score
from support import Engine, starting, talk

GO = "--game", "go"


def player_of(game, **options):
    player = Player({"Game": game, "Search": "mcts", "Seed": 1} | options)
    player.prepare()
    assert [call.failure for call in player.search.calls if call.failure] == []
    return player, State.start(player.game)


def field(line, name):
    words = line.split()
    return int(words[words.index(name) + 1])


def minimax(game):
    @functools.cache
    def value(pos):
        moves = rules_of(game).step(pos).moves
        if not moves:
            return game.outcome(pos)
        return max(-value(rules_of(game).step(pos, move).position) for move in moves)

    return value


def test_it_proves_every_position_of_tictactoe():
    player, start = player_of("tictactoe")
    value, todo, seen = minimax(player.game), [start], set()
    while todo:
        state = todo.pop()
        if state.is_over or state.key in seen:
            continue
        seen.add(state.key)
        todo += map(state.play, state.legal_moves)
        report = player.think(state, Limits(nodes=10**6))
        assert report.is_exact
        assert 2 * report.lines[0].win_rate - 1 == value(state.position), state.fen
        assert -value(state.play(report.move).position) == value(state.position), state.fen
    assert len(seen) == 4520


@pytest.mark.parametrize("threads", [1, 3])
def test_proofs_survive_threads_and_a_tree_that_is_too_small(threads):
    player, start = player_of("tictactoe", Hash=1, Threads=threads, MultiPV=9)
    value = minimax(player.game)
    for state in start, start.after("b1"), start.after("b1 a2"):
        lines = player.think(state, Limits(nodes=10**7)).lines
        found = {line.moves[0]: 2 * line.win_rate - 1 for line in lines}
        assert found == {move: -value(state.play(move).position) for move in state.legal_moves}


def test_a_proof_counts_the_moves_to_the_end():
    player, start = player_of("tictactoe")
    assert str(player.think(start.after("a1 a2 b1 b2")).score) == "mate 1"
    assert str(player.think(start.after("a1 b1 b2 c3 a3")).score) == "mate -1"


def test_searchmoves_bind_only_their_own_search():
    player, start = player_of("tictactoe")
    state = start.after("a1 a2 b1 b2")
    win, loss = state.parse_move("c1"), state.parse_move("c3")
    for wanted, move in ((), win), ((loss,), loss), ((), win):
        assert player.think(state, Limits(searchmoves=wanted)).move == move


def test_an_evaluator_judges_the_leaves_and_repetition_is_seen():
    player, _ = player_of("draughts", Evaluator="material")
    ahead = State.start(player.game, "W:W31-50:B1-17")
    assert 200 < player.think(ahead, Limits(nodes=2000)).score.value < 400
    state = State.start(player.game, "W:WK50,36:BK1,15").after(
        "50-44 1-7 44-50 7-1 50-44 1-7 44-50"
    )
    report = player.think(state, Limits(nodes=2000, searchmoves=(state.parse_move("7-1"),)))
    assert (str(report.score), report.is_exact, report.nodes) == ("cp 0", True, 1)


@pytest.mark.parametrize("threads", [1, 2])
def test_the_tree_is_kept_between_moves(threads):
    player, state = player_of("go", Threads=threads, MultiPV=99)
    first = player.think(state, Limits(nodes=3000))
    assert first.nodes == sum(line.visits for line in first.lines) == 3000
    assert 0 < sum(line.prior for line in first.lines) <= 1.0001
    after = state.play(first.move)
    second = player.think(after, Limits(nodes=100))
    assert second.nodes == 100
    assert sum(line.visits for line in second.lines) > first.lines[0].visits + 90
    player.new_game()
    assert sum(line.visits for line in player.think(after, Limits(nodes=100)).lines) == 100


def test_a_simulation_that_is_given_back_is_not_lost_to_a_thread_that_found_none():
    player, state = player_of("go", Threads=2)
    player.think(state, Limits(nodes=10))
    searcher = player.search._first
    searcher.simulator.halted = False
    assert not searcher.may_simulate()
    searcher.budget[0] += 1
    assert searcher.may_simulate()


def search_by_itself(searcher, start, moves, result, pos, seed, simulations):
    searcher.reset(start, moves, len(moves), seed)
    searcher.search(pos, simulations)
    result[0], result[1] = searcher.best_move(), searcher.best_score()


def compiled_search(player, state, simulations):
    """The searcher, its move and its score, with the seed that the player's next search has."""
    searcher, (first, *later) = UctSearcher.create(player.search.setup), state.history()
    moves, result = np.array([it.last_move for it in later], np.int64), np.zeros(2, np.int64)
    seed = random.Random(1).getrandbits(63)
    given = searcher, first.position, moves, result, state.position, seed, simulations
    call = Call(search_by_itself, *given)
    assert call.compile() and call.is_compiled
    call()
    return searcher, result[0], to_score(int(result[1]))


@pytest.mark.parametrize(("game", "moves"), [("tictactoe", "a1 a2 b1 b2"), ("go", "e5 d5 c3")])
def test_compiled_code_gets_the_players_answer(game, moves):
    player, start = player_of(game, Evaluator="none")
    state = start.after(moves)
    report = player.think(state, Limits(nodes=500))
    assert compiled_search(player, state, 500)[1:] == (report.move, report.score)


def test_a_full_tree_drops_its_least_visited_branches_and_stays_whole():
    player, state = player_of("go", Hash=1, Evaluator="none")
    assert player.think(state, Limits(nodes=8000)).nodes == 8000
    searcher, *_ = compiled_search(player, state, 8000)
    assert searcher.simulations == 8000
    tree, blocks, todo = searcher.tree, 0, [(ROOT, state)]
    while todo:
        parent, state = todo.pop()
        first, blocks = int(tree.children[parent]), blocks + 1
        edges = range(first, first + tree.count(first))
        assert {*tree.moves[edges]} == {*rules_of(state.game).step(state.position).moves}
        for edge in edges:
            assert tree.visits(edge) <= tree.visits(parent)
            if tree.children[edge] != LEAF:
                todo.append((edge, state.play(int(tree.moves[edge]))))
    assert 10 < blocks < 2**20 // (36 * 70)


@pytest.mark.parametrize("evaluator", ["none", "auto"])
def test_it_beats_random_play_with_a_hundred_simulations(evaluator):
    player, start = player_of("go:size=7", Evaluator=evaluator)
    rng = random.Random(1)
    for side in 0, 1:
        state = start
        while not state.is_over:
            is_ours = state.side == side
            move = player.think(state, Limits(nodes=100)).move if is_ours else None
            state = state.play(rng.choice(state.legal_moves) if move is None else move)
        assert state.result.winner == side


def test_each_kind_of_limit_ends_with_a_legal_move():
    limits = (
        "nodes 0",
        "nodes 1",
        "depth 0",
        "depth 2",
        "movetime 0",
        "btime 0 wtime -7",
        "btime 500",
    )
    lines = talk(" / ".join(f"position startpos moves e5 d5 / go {limit}" for limit in limits), *GO)
    moves = [line.split()[1] for line in starting(lines, "bestmove")]
    assert len(moves) == len(limits)
    assert not {"e5", "d5", "pass", "(none)"} & {*moves}
    assert starting(lines, "info depth 2 ")


def test_a_seeded_search_repeats():
    search = "ucinewgame / position startpos moves e5 / go nodes 1000"
    lines = talk(f"{search} / go nodes 50 / {search}", *GO, "--option", "Seed=5")
    lines += talk(search, *GO, "--option", "Seed=5")
    ends = [line.split() for line in starting(lines, "info depth") if field(line, "nodes") == 1000]
    assert len(ends) >= 3
    assert len({(*words[7:10], *words[words.index("pv") :]) for words in ends}) == 1


def test_pondering_waits_and_memory_levels_off():
    with Engine(*GO, "--option", "Hash=1", "--option", "Threads=2") as engine:
        engine.ask("go nodes 5000", "bestmove")
        before = engine.megabytes()
        engine.send("position startpos moves c3 / go ponder btime 100 wtime 100")
        while field((lines := engine.until("info depth"))[-1], "nodes") < 15_000:
            assert not starting(lines, "bestmove")
        assert engine.megabytes() < before + 3
        engine.ask("ponderhit", "bestmove")


def test_it_plays_uncompiled():
    script = "position startpos moves b2 / go nodes 30"
    lines = talk(script, "--game", "go:size=4", env={"ANYPLY_UNCOMPILED": "1"})
    assert field(lines[-2], "nodes") == 30


def test_playouts_follow_the_games_policy_unless_they_are_light():
    class Eager(TicTacToe):
        def playout_move(self, pos, moves, drawn_move):
            for move in moves:
                if has_line(pos.own | bit(move)):
                    return move
            return drawn_move

    game = Eager()
    pos = State.start(game).after("a1 a2 b1 b2").position

    def results(is_light):
        simulator = simulator_for(game, is_light)
        return {simulator.play_out(simulator.restart(pos)) for _ in range(30)}

    assert results(is_light=False) == {1}
    assert 0 in results(is_light=True)
