import pytest

from hearts_server.store.connection import connect


@pytest.fixture
async def connected():
    """`connect`, closing what it made when the test ends."""
    made = []

    def make(url, **options):
        made.append(connect(url, **options))
        return made[-1]

    yield make
    for connection in made:
        await connection.close()
