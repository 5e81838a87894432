from contextlib import closing

import pytest
from lab import Lab


@pytest.fixture
def lab(tmp_path):
    """In the state folder that commands use."""
    with closing(Lab(tmp_path / "state")) as lab:
        yield lab


@pytest.fixture
def ann(lab):
    return lab.member("ann")


@pytest.fixture
def study(ann):
    return ann.create()
