"""Each public name is promised for ever, so adding one means adding it here."""

import inspect
import re

import pytest

import anyply
from support import ROOT

OTHER_NAMES = """Player Limits State load_game InputError Game CellGame Board Cell Piece WIN DRAW
    LOSS Evaluator U64 bit lowest popcount"""
WORKERS = "concurrency cluster progress notify"
# The parameters in order; after *, those that are given only by name.
CALLS = {
    "match": f"""game engines games * each out gauntlet seed openings opening_plies in_order
        max_plies win draw sprt until_clear plot export log force {WORKERS}""",
    "selfplay": f"game games * minutes out nodes evaluator seed {WORKERS}",
    "train": f"kind game out * games minutes seed force {WORKERS}",
    "analyse": """games * game depth nodes movetime options engine only out force concurrency
        progress notify""",
    "ratings": "sources * anchor game progress notify",
    "tune": f"game engine params games * out plot seed openings force {WORKERS}",
    "bench": "game * depth options notify",
    "playtest": f"game * minutes games nodes seed plot export force {WORKERS}",
    "make_book": f"game out * records plies min_games minutes nodes evaluator force {WORKERS}",
    "build_tables": "game pieces out * concurrency force progress notify",
    "read_records": "path game on_error",
    "write_records": "path records * force",
    "net_evaluator": "game weights biases activation",
    "policy_evaluator": "game model batch",
    "squares_evaluator": "game table",
    "save_evaluator": "evaluator path * force",
    "Dataset": "folders game notify",
}


def test_these_are_all_the_public_names():
    assert sorted(anyply.__all__) == sorted([*OTHER_NAMES.split(), *CALLS])
    assert set(dir(anyply)) == {*anyply.__all__, "__version__"}


@pytest.mark.parametrize("name", CALLS)
def test_a_call_takes_its_arguments_by_place_and_by_name(name):
    signature = inspect.signature(getattr(anyply, name))
    ordered, _, named = (part.split() for part in CALLS[name].partition("*"))
    bound = signature.bind(*ordered, **{it: it for it in named}).arguments
    assert bound == {it: it for it in ordered + named} == signature.bind(**bound).arguments


@pytest.mark.parametrize("name", CALLS)
def test_a_call_is_typed_and_documented(name):
    page, call = (ROOT / "docs" / "library.md").read_text(), getattr(anyply, name)
    signature = inspect.signature(call)
    assert call.__doc__ and signature.return_annotation is not signature.empty
    for parameter in signature.parameters.values():
        assert parameter.annotation is not parameter.empty
        assert re.search(rf"[`(, *]{parameter.name}\b", page), parameter.name
