"""Random endings, and a check of the tables that needs only the game's own rules."""

from anyply import InputError, State
from anyply.search.tables.layout import plane_squares


def random_ending(layout, rng):
    """A position with the table's material, for either colour, in which the game goes on."""
    game, allowed = layout.game, plane_squares(layout.game)
    while True:
        is_swapped, cells, pieces = rng.random() < 0.5, list(game.board.cells), []
        rng.shuffle(cells)
        for plane, count in enumerate(layout.material):
            plane = layout.plane_of(plane, is_swapped)
            for cell in [it for it in cells if allowed[plane] >> it.bit & 1][:count]:
                cells.remove(cell)
                pieces.append((cell, *divmod(plane, len(game.board.pieces))))
        try:
            state = State(game, game.set_up(game.board.planes_of(pieces), rng.randrange(2)))
        except InputError:
            continue
        if state.legal_moves:
            return state


def with_plies_left(state, plies):
    """The same position, with no more than `plies` left on any count towards a draw."""
    pos = state.position
    if state.game.name == "chess":
        return State(state.game, pos._replace(clock=max(100 - plies, 0)))
    counts = {"king_plies": max(state.game.rules.max_king_plies - plies, 0) if pos.kings else 0}
    for name in "plies_left", "diagonal_plies_left":
        if getattr(pos, name) < 999:
            counts[name] = min(getattr(pos, name), plies)
    return State(state.game, pos._replace(**counts))


def assert_minimax_holds(tables, state):
    """The position's result is the best of its moves' results.

    The counts towards a draw leave a game no cycles, so if this holds everywhere, all is right.
    """
    result, after = tables.result(state), [it.result for it in tables.moves(state)]
    context = state.fen, state.position, result, after
    if state.result or result is None:
        assert state.result or not state.game.has_one_count(state.position), context
        return
    known = [it for it in after if it]
    assert result.outcome == max(it.outcome for it in known), context
    assert result.outcome >= 0 or len(known) == len(after), context
    if result.plies is not None:
        lengths = [it.plies for it in known if it.outcome == result.outcome]
        best = min(filter(None, lengths)) if result.outcome > 0 else max(lengths)
        assert result.plies == best, context
