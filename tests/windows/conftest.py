import pytest
from layouts import Machine
from wine import started


@pytest.fixture(scope="session")
def wine(tmp_path_factory):
    with started(tmp_path_factory.mktemp("wine")) as running:
        yield running


@pytest.fixture
def pc(wine):
    """A Windows machine with nothing installed."""
    machine = Machine(wine.folder)
    yield machine
    machine.clear()
