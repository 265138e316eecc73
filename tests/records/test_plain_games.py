"""A game with no notes is read word by word, and one with a comment token by token."""

import random

import pytest

from anyply import InputError
from anyply.games.records.formats import read_records

GAMES = {
    ".pgn": (
        "1. e4 e5 2.Nf3 Nc6\n3. Bc4 3...Bc5 4. O-O Nf6\n5. Bxf7+ Kxf7 1/2-1/2",
        "1 - 0 1- -0 0-0 1/2 -1/2 1-0 N = + . .. 1. 7. 9 e.p. -- Z0 e4= Ke2 d4+- * 0.5 x",
    ),
    ".pdn": (
        "1. 32-28 19-23 2. 28x19 14x23\n3. 37-32 3...10-14 4.33-28 5-10 1-1",
        "- x 19 x10 19x10 23x32 28- -23 1. 7. . 2-0 0-2 1 * 32-28* c3-d4 xf6",
    ),
}


@pytest.mark.parametrize("suffix", GAMES)
def test_a_comment_changes_nothing_else(tmp_path, suffix):
    (game, extras), rng, bodies = GAMES[suffix], random.Random(1), []
    for _ in range(200):
        words = game.split(" ")
        for _ in range(rng.randrange(3)):
            words.insert(rng.randrange(1, len(words)), rng.choice(extras.split()))
        bodies.append(" ".join(words))

    def read(comment):
        path, tags = tmp_path / f"games{suffix}", '[Event "a"]\n[Site "b"]\n[Round "c"]\n\n'
        path.write_text("".join(f"{tags}{comment}{body}\n\n" for body in bodies))
        return [
            str(it) if isinstance(it, InputError) else (it.moves, it.result, it.tags)
            for it in read_records(path)
        ]

    plain = read("")
    assert plain == read("{Hello} ")
    assert sum(isinstance(it, str) for it in plain) > 20
    assert sum(isinstance(it, tuple) and len(it[0]) >= 8 for it in plain) > 20
