"""Command lines as people guess them."""

import pytest

from support import anyply


@pytest.mark.parametrize(
    ("typed", "meant", "stdin"),
    [
        ("help", "--help", ""),
        ("help match", "match --help", ""),
        ("help train regression", "train regression --help", ""),
        ("version", "--version", ""),
        ("analyze --help", "analyse --help", ""),
        ("chess", "--game chess", "d"),
        ("gtp othello", "gtp --game othello", "showboard"),
        ("bachet:stones=5 --option Hash=1", "--game bachet:stones=5", "d"),
        ("play chess", "play --game chess", "quit"),
        ("play --level 1 tictactoe", "play --level 1 --game tictactoe", "quit"),
        ("tictactoe play", "play --game tictactoe", "quit"),
    ],
)
def test_a_guess_does_the_obvious_thing(typed, meant, stdin):
    env = {"ANYPLY_UNCOMPILED": "1"}
    guessed, proper = (anyply(*line.split(), stdin=stdin, env=env) for line in (typed, meant))
    assert (guessed.returncode, guessed.stdout) == (0, proper.stdout) and proper.stdout


@pytest.mark.parametrize(
    ("typed", "remedy"),
    [("mach", "did you mean match?"), ("--game chess play", "'play' must come first")],
)
def test_a_wrong_word_gets_a_remedy(typed, remedy):
    done = anyply(*typed.split())
    assert done.returncode == 2 and remedy in done.stderr
