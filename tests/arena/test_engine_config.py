import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from anyply import InputError, Limits
from anyply.base.arguments import from_command_line
from anyply.tools.arena.engine_config import (
    engine_words,
    parse_engine_config,
    split_words,
    with_names,
)


def test_quotes_group_and_backslashes_stay():
    engine = parse_engine_config(
        r"""name="A b" cmd="'C:\My Files\e.exe' -l 3" arg=x "option.Move Overhead=5" arg='y z'"""
    )
    assert engine.name == "A b"
    assert engine.command == (r"C:\My Files\e.exe", "-l", "3", "x", "y z")
    assert engine.options == {"Move Overhead": "5"}


def test_only_spaces_and_quotes_are_special():
    assert split_words("dir=C:\\a\\\u00a0#1 '' $x;y") == ["dir=C:\\a\\", "#1", "", "$x;y"]


def test_a_program_whose_path_has_spaces_needs_no_inner_quotes(tmp_path):
    (program := tmp_path / "my engine").touch()
    assert parse_engine_config(f'cmd="{program}"').command == (str(program),)


@pytest.mark.parametrize(
    ("text", "limits"),
    [
        ("depth=0 nodes=5", Limits(depth=0, nodes=5)),
        ("movetime=250", Limits(movetime=0.25)),
        ("tc=10+0.1", Limits(clock=10, increment=0.1)),
        ("tc=40/1:30", Limits(clock=90, moves_to_go=40)),
        ("tc=5 depth=2 tc=inf", Limits(depth=2)),
    ],
)
def test_limits(text, limits):
    assert parse_engine_config(text).limits == limits


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("cmd=gnugo --mode gtp", "quotes"),
        ("cmd=gnugo --mode gtp depth=1", "--engine \"cmd='gnugo --mode gtp'\""),
        ("cmd=x option.Ponder depth=3", "option.Ponder=true"),
        ("name='a", "not closed"),
        ("deep=3", "unknown key 'deep'"),
        ("depth=-1", "negative"),
        ("movetime=nan", "milliseconds"),
        ("tc=10,5", "10+0.1"),
        ("tc=0", "no time"),
        ("cmd=", "empty"),
        ("cmd=\"''\"", "empty"),
        ("option.Game=chess", "--game"),
        ("cmd=x option.A='1\nquit'", "line break"),
    ],
)
def test_refusals_name_the_cause(text, cause):
    with pytest.raises(InputError) as refusal, from_command_line("anyply match"):
        parse_engine_config(text)
    assert cause in str(refusal.value)


def test_every_engine_gets_a_name_of_its_own():
    engines = map(parse_engine_config, ["", "", "cmd=/x/edax.exe", "name=anyply-2"])
    names = [engine.name for engine in with_names(list(engines))]
    assert names == ["anyply", "anyply-2-2", "edax", "anyply-2"]
    with pytest.raises(InputError, match="two engines"):
        with_names([parse_engine_config("name=a")] * 2)


@pytest.mark.parametrize(
    ("engines", "names"),
    [
        (["depth=4 nodes=9", "depth=2 nodes=9"], ["anyply depth=4", "anyply depth=2"]),
        (["option.search=mcts", ""], ["anyply Search=mcts", "anyply"]),
        (["cmd=sf depth=1", "depth=2", "name=a depth=3"], ["sf", "anyply", "a"]),
        (["cmd=old/sf", "cmd=new/sf"], ["old/sf", "new/sf"]),
        (["cmd='edax -l 1'", "cmd='edax -l 2'"], ["edax -l 1", "edax -l 2"]),
    ],
)
def test_unnamed_engines_are_named_by_what_differs(engines, names):
    assert [engine.name for engine in with_names(list(map(parse_engine_config, engines)))] == names


@pytest.mark.parametrize(
    "arguments",
    [
        ["cmd=sf -x", "name=O'Neil 2", "option.Skill Level=3"],
        ["cmd=sf", "arg=-x", "option.Skill", "Level=3", "name=O'Neil 2"],
        ["cmd='sf -x' option.Skill Level=3", "name=O'Neil 2"],
        ["cmd='sf -x' option.Skill Level=3 name=\"O'Neil 2\""],
    ],
)
def test_words_may_be_arguments_of_their_own(arguments):
    engine = parse_engine_config(engine_words(arguments))
    assert (engine.command, engine.name) == (("sf", "-x"), "O'Neil 2")
    assert engine.options == {"Skill Level": "3"}


pieces = ["cmd=", "tc=", "depth=", "movetime=", "option.", "dir=", "Hash", *"=\"' 19+/:.\\\0é"]


@given(st.lists(st.sampled_from(pieces), max_size=9))
def test_any_text_is_an_engine_or_an_input_error(words):
    with contextlib.suppress(InputError):
        engine = parse_engine_config("".join(words))
        assert engine.time_allowed(engine.limits) >= 0
