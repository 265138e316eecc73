"""Each public name is promised for ever, so adding one means adding it to the release's pins."""

import inspect
import re

import pytest

import anyply
from release.test_public_surface import NAMES
from support import ROOT

CALLS = """match selfplay train analyse ratings tune bench playtest make_book build_tables
    read_records write_records net_evaluator policy_evaluator squares_evaluator save_evaluator
    Dataset"""


def test_these_are_all_the_public_names():
    assert set(dir(anyply)) == {*anyply.__all__, "__version__"} == set(NAMES.split())


@pytest.mark.parametrize("name", CALLS.split())
def test_a_call_is_typed_and_documented(name):
    page, call = (ROOT / "docs" / "library.md").read_text(), getattr(anyply, name)
    signature = inspect.signature(call)
    assert call.__doc__ and signature.return_annotation is not signature.empty
    for parameter in signature.parameters.values():
        assert parameter.annotation is not parameter.empty
        assert re.search(rf"[`(, *]{parameter.name}\b", page), parameter.name
