"""One declaration gives the flags, the checks, the function's arguments and the terms."""

import argparse
import inspect
from pathlib import Path

import pytest

from anyply import InputError
from anyply.base.arguments import from_command_line
from anyply.base.settings import (
    FILE,
    SEED,
    add_flags,
    changed_terms,
    choice_of,
    from_flags,
    library_function,
    setting,
    whole_from,
)
from anyply.tools.parallel.settings import Budgeting, GameSettings


class Drill(GameSettings, Budgeting):
    out: str = setting(FILE, "the result", kw_only=False)
    seed: int = setting(SEED, "100% repeatable", default=1, is_term=True)
    top_moves: int | None = setting(whole_from(1, 9), "", default=3, is_term=True)
    style: str = setting(choice_of(["calm", "wild"]), "", default="calm", group="taste")

    def check(self):
        if self.style == "wild" and self.loaded_game.name == "bachet":
            raise InputError("bachet is never wild")


def run(settings) -> Drill:
    """Its help."""
    return settings


drill = library_function("drill", Drill, run)
add_flags(parser := argparse.ArgumentParser(), Drill)


def from_line(line):
    with from_command_line(line):
        return from_flags(Drill, parser.parse_args(line.split()))


def test_the_flags_and_the_arguments_give_the_same_settings():
    settings = drill("bachet", "a.txt", top_moves=5, minutes=2, seed=None)
    assert vars(settings) == vars(from_line("--game bachet --out a.txt --top-moves 5 --minutes 2"))
    assert (settings.out, settings.terms()) == (Path("a.txt"), {"seed": 1, "top_moves": 5})
    assert drill("bachet", "a.txt", top_moves=None).top_moves is None
    assert "100% repeatable; default: 1" in parser.format_help()


def test_the_function_shows_its_arguments():
    parameters = inspect.signature(drill).parameters.values()
    assert [it.name for it in parameters if it.kind != it.KEYWORD_ONLY] == ["game", "out"]
    assert (drill.__name__, drill.__doc__) == ("drill", "Its help.")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"top_moves": 10}, "{top_moves} must be a whole number from 1 to 9, not 10"),
        ({"games": 1, "minutes": 1}, "give {games} or {minutes}, not both"),
        ({"style": "wild"}, "bachet is never wild"),
    ],
)
def test_a_fault_is_named_as_the_user_wrote_it(given, message):
    flags = {name: "--" + name.replace("_", "-") for name in given}
    with pytest.raises(InputError, match=message.format(**{it: f"`{it}`" for it in given})):
        drill("bachet", "a.txt", **given)
    with pytest.raises(InputError, match=message.format(**flags)):
        from_line(
            " ".join(["--game bachet --out a", *(f"{flags[it]} {given[it]}" for it in given)])
        )


def test_changed_terms_are_named():
    old, new = drill("bachet", "a").terms(), drill("bachet", "b", top_moves=None).terms()
    assert changed_terms(old, new) == ["`top_moves` was 3 and is now not set"]
