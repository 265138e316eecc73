import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from anyply.base.errors import InputError
from anyply.evaluators.registry import load_evaluator
from anyply.games.checks.conformance import random_states
from anyply.games.registry import load_game
from support import starting, talk

OTHELLO = load_game("othello")
CENTRE = ["1 -0.6 0.6 0.4", "-0.6 -0.8 0 0", "0.6 0 0.8 0.6", "0.4 0 0.6 0"]
CORNERS = ["30 -12 0 -1", "-12 -15 -3 -3", "0 -3 0 -1", "-1 -3 -1 -1"]


def whole(quarter):
    return np.pad(np.array([row.split() for row in quarter], float), (0, 4), "symmetric")


def table(rows, between=" ", point=".", end="\n"):
    return "".join(between.join(row.replace(".", point).split()) + end for row in rows)


@pytest.mark.parametrize(
    ("name", "quarter"), [("corners", CORNERS), ("centre", CENTRE), ("discs", ["1 1 1 1"] * 4)]
)
def test_the_score_is_the_movers_sum_less_the_opponents(name, quarter):
    evaluator = load_evaluator(name, OTHELLO)
    for state in random_states(OTHELLO, 1):
        cells, mover = state.fen.split()
        signs = [0 if cell == "-" else 1 if cell == mover else -1 for cell in cells]
        expected = round(100 * whole(quarter).ravel() @ signs)
        assert evaluator.evaluate(OTHELLO, state.position) == expected


WHOLE_ROWS = [" ".join(f"{value:g}" for value in row) for row in whole(CENTRE)]
FORMS = {
    "quarter": table(CENTRE).encode(),
    "whole board": table(WHOLE_ROWS).encode(),
    "commas": table(CENTRE, ",").encode(),
    "commas and spaces": table(CENTRE, ", ").encode(),
    "semicolons": table(CENTRE, ";", ",", "\r\n").encode("utf-8-sig"),
    "tabs and decimal commas": table(CENTRE, "\t", ",").encode("utf-16"),
    "quoted": ('"' + table(CENTRE, '","', ",", '"\n"')[:-1]).encode(),
    "title": ("Mes cases préférées;;;\n;;;\n" + table(CENTRE, ";", ",", ";\n\n")).encode("latin-1"),
    "title with a number": ("Table 2\n# 1 2 3 4\n" + table(CENTRE, end=" # row\n")).encode(),
    "old line ends": table(CENTRE, end="\r").replace("-", "\u2212").encode(),
    "pandas": (",0,1,2,3\n" + table([f"{n} {row}" for n, row in enumerate(CENTRE)], ",")).encode(),
    "pandas, no index": ("0,1,2,3\n" + table(CENTRE, ",")).encode(),
    "pandas, no heading": table([f"{n} {row}" for n, row in enumerate(WHOLE_ROWS)], ",").encode(),
    "counted from 1": table([f"{n} {r}" for n, r in enumerate(["1 2 3 4", *CENTRE])], ";").encode()[
        1:
    ],
    "labels": (
        ",a,b,c,d,e,f,g,h\n" + table([f"{n} {row}" for n, row in enumerate(WHOLE_ROWS, 1)], ",")
    ).encode(),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_table_is_read_as_people_save_it(form, tmp_path):
    (tmp_path / "mine.csv").write_bytes(FORMS[form])
    found = load_evaluator(str(tmp_path / "mine.csv"), OTHELLO)
    assert (found.values == load_evaluator("centre", OTHELLO).values).all()


def test_the_top_row_of_a_file_is_the_top_row_as_drawn(tmp_path):
    (tmp_path / "t.txt").write_text("1 2 3\n4 5 6\n7 8 9\n")
    script = "position startpos moves c1 a3 / eval"
    lines = talk(script, "--game=tictactoe", f"--option=Evaluator={tmp_path / 't.txt'}")
    assert lines == ["eval: -400"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no rows of numbers"),
        (table(CENTRE[:3]), "3 rows of 4 numbers; this game needs 8 rows of 8 or 4 rows of 4"),
        (table([*CENTRE[:3], "1 2 3"]), "line 4 has 3 numbers"),
        (table([*CENTRE[:3], "1 2 nan 4"]), "line 4: 'nan' is not a number"),
        (table(CENTRE, ",").replace("0,0.8", ",0.8"), "line 3: a cell is empty"),
        (
            table(["#DIV/0! 1 2 3", *CENTRE[1:]], ","),
            r"line 1: '#DIV/0!' is not a number \(column 1",
        ),
        (table([*CENTRE[:3], "1 2 3 #N/A"], ";"), r"line 4: '#N/A' is not a number \(column 4"),
        (table([*CENTRE[:3], "#REF! " * 4], "\t"), "line 4: '#REF!' is not a number"),
        (",0,1,2,3\n" + table([f"{n} 1 1 1 1" for n in range(3)], ","), "3 rows of 4 numbers"),
        (",0,1,2\n" + table([f"{n} 1 1 1" for n in range(4)], ","), "4 rows of 3 numbers"),
        (table(["1 (2) (3) (4)"] * 4, ";"), r"line 1: '\(2\)' is not a number \(column 2"),
        (table(["1,200 1 1 1", *CENTRE[1:]], ";"), "line 1: '1,200' is ambiguous"),
        (table(CENTRE[1:], ";", ",") + "1;1.200;1;1", "line 4: '1.200' is ambiguous"),
        (table([*CORNERS[:3], "1 -1,200 1 1"], ";"), "line 4: '-1,200' is ambiguous"),
        (
            "Corner table,,,\n30,-12,about 0.5,-1\n" + table(CENTRE[1:], ","),
            r"line 2: 'about 0.5' is not a number \(column 3",
        ),
        (table(CENTRE[:3], "\t") + "n/a\tto do\t?\t1", "line 4: 'n/a' is not a number"),
        (table(["9e9 1 1 1"] * 4), "scale them down"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(text, cause, tmp_path):
    (tmp_path / "bad.txt").write_text(text)
    with pytest.raises(InputError, match=cause):
        load_evaluator(str(tmp_path / "bad.txt"), OTHELLO)


@given(st.text('0123456789 ,;."-e#\n\tx', max_size=120))
def test_any_text_is_a_table_or_an_input_error(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "fuzz.txt"
    path.write_text(text)
    try:
        found = load_evaluator(str(path), load_game("tictactoe"))
    except InputError:
        return
    assert found.values.shape[1:] == (1, 9)


@pytest.mark.parametrize("name", ["two  spaces.txt", "таблица.txt"])
def test_an_odd_path_loads_in_any_locale(name, tmp_path):
    (tmp_path / name).write_text(table(["2 2 2 2"] * 4))
    script = f"setoption name Evaluator value {tmp_path / name} / position startpos moves f5 / eval"
    plain = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert talk(script, env=plain) == ["eval: -600"]


def test_a_missing_file_is_an_error_and_the_old_evaluator_stays():
    lines = talk(
        "setoption name Evaluator value discs / setoption name Evaluator value nowhere.txt"
        " / position startpos moves f5 / eval"
    )
    assert "nowhere.txt" in starting(lines, "info string error:")[0]
    assert lines[-1] == "eval: -300"
