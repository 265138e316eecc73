import functools

import pytest

from anyply.tools.tables import build_tables


@pytest.fixture(scope="session")
def folder_of(tmp_path_factory):
    """The folder with a game's tables, which are built once."""

    @functools.cache
    def build(game, pieces=3):
        folder = tmp_path_factory.mktemp("tables")
        build_tables(game, pieces, folder, concurrency=2)
        return folder

    return build
