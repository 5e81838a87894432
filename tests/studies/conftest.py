from contextlib import closing

import pytest
from argon2 import PasswordHasher, profiles
from lab import Lab

from pensrv.studies import accounts


@pytest.fixture
def lab(tmp_path, monkeypatch):
    """In the state folder that commands use. Its passwords are quick to hash."""
    monkeypatch.setattr(accounts, "PasswordHasher", lambda: PasswordHasher.from_parameters(profiles.CHEAPEST))
    with closing(Lab(tmp_path / "state")) as lab:
        yield lab


@pytest.fixture
def ann(lab):
    return lab.member("ann")


@pytest.fixture
def study(ann):
    return ann.create()
