import itertools
import random
import statistics

import pytest

from anyply import InputError, Limits, Player, State
from anyply.search.levels import LEVELS, level_of
from anyply.search.options import LEVEL_ELOS, find_option
from support import starting, talk


def player_at(level, game="othello", **options):
    return Player({"Game": game, "Level": level, "Seed": 1, "Hash": 1} | options)


def game_between(*players):
    state = State.start(players[0].game)
    while not state.result:
        state = state.play(players[state.side].think(state).move)
    return state


def score(one, other, games):
    points = 0
    for number in range(games):
        winner = game_between(*(one, other)[:: 1 - 2 * (number % 2)]).result.winner
        points += 0.5 if winner is None else winner == number % 2
    return points / games


def moves_of(state):
    return tuple(earlier.last_move for earlier in state.history())


def middle_games(count):
    rng, game = random.Random(1), player_at(1).game
    for _ in range(count):
        state = State.start(game)
        for _ in range(16):
            state = state.play(rng.choice(state.legal_moves))
        yield state


@pytest.mark.parametrize("level", [3, 5, 7])
def test_a_level_beats_the_one_two_below(level):
    assert score(player_at(level), player_at(level - 2), 20) > 0.6


def test_level_1_often_loses_to_random_moves():
    assert 0.4 < score(player_at(1), player_at(10, Search="random"), 100) < 0.8


def test_errors_shrink_with_the_level_and_are_smaller_than_random_ones():
    judge, losses = player_at(10), {"random": [], 2: [], 4: [], 7: []}
    players = {level: player_at(level) for level in (2, 4, 7)}
    for state in middle_games(60):
        lines = judge.think(state, Limits(depth=5), lines=64).lines
        loss = {line.moves[0]: lines[0].score.value - line.score.value for line in lines}
        losses["random"].append(statistics.mean(loss.values()))
        for level, player in players.items():
            losses[level].append(loss[player.think(state).move])
    means = [statistics.mean(found) for found in losses.values()]
    assert all(worse > better for worse, better in itertools.pairwise(means))
    assert means[2] < means[0] / 2


@pytest.mark.parametrize("level", [1, 5, 8])
def test_games_vary_unless_a_seed_repeats_them(level):
    player = player_at(level)
    first, second = (moves_of(game_between(player, player)) for _ in range(2))
    assert first != second
    player.new_game()
    assert moves_of(game_between(player, player)) == first


@pytest.mark.parametrize("level", [6, 9])
def test_a_level_is_its_budget_whatever_the_time_and_threads(level):
    state = next(middle_games(1))
    plain = player_at(level).think(state)
    rich = player_at(level, Threads=2).think(state, Limits(movetime=600))
    assert (rich.lines, rich.nodes) == (plain.lines, plain.nodes)
    assert LEVELS[level].nodes <= plain.nodes < LEVELS[level].nodes + 100


def test_a_hint_does_not_strengthen_the_next_move():
    state, hinted = next(middle_games(1)), player_at(6)
    assert hinted.think(state, Limits(depth=8), full_strength=True).depth == 8
    assert hinted.think(state).lines == player_at(6).think(state).lines


@pytest.mark.parametrize("level", LEVELS)
def test_tighter_limits_and_searchmoves_hold(level):
    player, state = player_at(level), next(middle_games(1))
    for limits in Limits(nodes=0), Limits(nodes=1), Limits(depth=0), Limits(movetime=0):
        assert player.think(state, limits).move in state.legal_moves
    assert player.think(state, Limits(nodes=3)).nodes < 10
    wanted = tuple(state.legal_moves[-2:])
    assert player.think(state, Limits(searchmoves=wanted)).move in wanted


def test_at_a_high_level_a_win_is_taken_and_a_threat_is_met():
    player = player_at(8, "tictactoe")
    for moves, right in ("a1 a2 b1 b2", "c1"), ("a1 b2 b1", "c1"):
        state = State.start(player.game).after(moves)
        assert {state.move_text(player.think(state).move) for _ in range(50)} == {right}


@pytest.mark.parametrize("search", ["mcts", "minimax", "random"])
def test_other_searches_take_a_level(search):
    weak, strong = (player_at(level, "tictactoe", Search=search) for level in (1, 9))
    assert (score(strong, weak, 40) > 0.7) == (search != "random")


def test_a_weak_level_finishes_a_game_of_go():
    player = player_at(2, "go:size=5")
    assert 10 < game_between(player, player).plies < 200


@pytest.mark.parametrize("level", [0, 11, "easy"])
def test_other_levels_are_refused(level):
    with pytest.raises(InputError, match="Level must be"):
        player_at(level)


def test_a_controller_sets_the_level():
    script = "ugi / setoption name Level value 6 / position startpos moves f5 / go nodes 1000000"
    lines = talk(script, "--game", "othello")
    assert "option name Level type spin default 10 min 1 max 10" in lines
    (info,) = starting(lines, "info depth")
    assert int(info.split(" nodes ")[1].split()[0]) < 2 * LEVELS[6].nodes
    assert lines[-1] == "bestmove " + info.split(" pv ")[1].split()[0]


def at_elo(elo):
    return level_of(player_at(10, UCI_LimitStrength=True, UCI_Elo=elo).options)


def test_a_levels_rating_gives_that_level_and_others_lie_between():
    offered = find_option("UCI_Elo")
    for level, elo in enumerate(LEVEL_ELOS, 1):
        assert elo < offered.least or at_elo(elo) == pytest.approx(LEVELS[level])
    found = [at_elo(elo) for elo in range(offered.least, offered.most + 1, 150)]
    for weak, strong in itertools.pairwise(found):
        assert weak.nodes < strong.nodes and weak.noise > strong.noise


def test_uci_elo_counts_only_with_uci_limit_strength():
    go = "ucinewgame / go nodes 30000"
    elo, limit = f"UCI_Elo value {LEVEL_ELOS[5]}", "UCI_LimitStrength value"
    script = f"setoption name {elo} / {go} / setoption name {limit} true / {go}"
    lines = talk(f"{script} / setoption name {limit} false / {go}", "--game", "othello")
    lasts = [info for info, line in itertools.pairwise(lines) if line.startswith("bestmove")]
    full, limited, again = (int(it.split(" nodes ")[1].split()[0]) for it in lasts)
    assert limited < 2 * LEVELS[6].nodes < full == again
