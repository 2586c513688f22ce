from contextlib import ExitStack

import pytest

from tests.sdk.kinds import KINDS, address_of, client_of, signed_up
from tests.sdk.proxy import Proxy


@pytest.fixture(params=KINDS)
def kind(request):
    return request.param


@pytest.fixture
def connect(kind):
    """Makes clients of the kind under test, and closes them afterwards."""
    with ExitStack() as stack:
        yield lambda *arguments, **options: stack.enter_context(client_of(kind, *arguments, **options))


@pytest.fixture
def client(kind, connect, server):
    return signed_up(connect(address_of(server, kind)))


@pytest.fixture
def proxy(kind, server):
    with Proxy(address_of(server, kind)) as proxy:
        yield proxy


@pytest.fixture
def proxied(connect, proxy, client):
    """The same player as `client`, connected through the proxy."""
    proxied = connect(proxy.address, client.token)
    proxied.get_player()
    return proxied
