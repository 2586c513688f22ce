import pytest

from tests.tournaments.hall import Hall


@pytest.fixture
def hall(server):
    with Hall(server.grpc) as made:
        yield made
