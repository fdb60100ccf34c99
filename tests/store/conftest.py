import pytest

from passlens.store import Store
from postgres_server import running_postgres


@pytest.fixture(scope="session")
def postgres():
    with running_postgres() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def place(request, tmp_path):
    """The arguments of a store that is still empty."""
    return tmp_path / "data", request.getfixturevalue("postgres").new_database() if request.param != "sqlite" else ""


@pytest.fixture
def store(place):
    return Store(*place)
