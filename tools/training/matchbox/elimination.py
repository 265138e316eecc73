"""Takes the tokens away from each move that throws a win or a draw away.

Gardner's hexapawn robot learns so, one defeat at a time. Here every line is played out at once, by
retrograde analysis. Rewarding wins alone never teaches a block, since a draw earns no token.
"""

from collections import defaultdict, deque
from collections.abc import Iterator, Mapping

from ....evaluators.policies.matchbox import box_name
from ....games.game import AnyGame, Position
from ....games.state import State

MAX_MOVES = 100_000  # in all of a game's positions together

Graph = dict[Position, tuple[State, list[Position]]]  # with the position after each legal move


def corrections(
    game: AnyGame, boxes: Mapping[str, Mapping[str, int]]
) -> Iterator[tuple[str, str, int]]:
    """A box, a move and its new count: one token for a bad move, and more for each good one.

    There are none for a game of over MAX_MOVES.
    """
    graph = _graph(game)
    winners = _winners(graph)
    for position, (state, successors) in graph.items():
        name = box_name(state)
        for move, after in zip(state.legal_moves, successors, strict=False):
            text, is_good = state.move_text(move), winners.get(after) == winners.get(position)
            yield name, text, boxes.get(name, {}).get(text, 1) + 1 if is_good else 1


def _graph(game: AnyGame) -> Graph:
    graph: Graph = {}
    queue, moves = deque([State.start(game)]), 0
    while queue:
        state = queue.popleft()
        if state.position not in graph:
            successors = [] if state.result else [*map(state.play, state.legal_moves)]
            graph[state.position] = state, [after.position for after in successors]
            queue += successors
            moves += len(successors)
            if moves > MAX_MOVES:
                return {}
    return graph


def _winners(graph: Graph) -> dict[Position, int]:
    """The side that wins with best play, for each position that is not drawn."""
    winners: dict[Position, int] = {}
    predecessors, not_lost = defaultdict(list), {}
    for position, (state, successors) in graph.items():
        not_lost[position] = len(successors)
        for after in successors:
            predecessors[after].append(position)
        if state.result and state.result.winner is not None:
            winners[position] = state.result.winner
    queue = deque(winners)
    while queue:
        after = queue.popleft()
        for position in predecessors[after]:
            not_lost[position] -= 1
            is_decided = graph[position][0].side == winners[after] or not_lost[position] == 0
            if is_decided and position not in winners:
                winners[position] = winners[after]
                queue.append(position)
    return winners
