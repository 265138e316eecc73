import tarfile
from pathlib import Path

import pytest


@pytest.fixture
def stored(tmp_path):
    """A folder with a fresh copy of the files that the release wrote."""
    with tarfile.open(Path(__file__).with_name("stored.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path
