"""The four kinds of client behind one blocking interface, so that a test is written once for all."""

import asyncio
import inspect
from importlib import import_module

import hearts
from tests.harness.processes import ROOT

RPCS = [
    method
    for proto in (ROOT / "proto/hearts/v1").glob("*_service.proto")
    for service in import_module(f"hearts.v1.{proto.stem}_pb2").DESCRIPTOR.services_by_name.values()
    for method in service.methods
]
KINDS = ["sync-grpc", "sync-rest", "async-grpc", "async-rest"]


def address_of(server, kind):
    return server.http if kind.endswith("rest") else server.grpc


def client_of(kind, address, token=None, **options):
    if kind.startswith("sync"):
        return hearts.Client(address, token, **options)
    return Awaited(hearts.AsyncClient(address, token, **options))


def signed_up(client, name="Ada"):
    client.token = client.create_player(name=name).token
    return client


def first_legal(view):
    return view.legal_cards[: 3 if view.phase == hearts.PHASE_PASSING else 1]


def move(client, match_id, view):
    """Makes the first legal move, and returns the view after it."""
    if view.phase == hearts.PHASE_PASSING:
        return client.pass_cards(match_id=match_id, cards=first_legal(view), turn=view.turn).view
    return client.play_card(match_id=match_id, card=view.legal_cards[0], turn=view.turn).view


def play_out(client, match):
    """For a match against bots that move at once."""
    view = match.view
    while view.phase != hearts.PHASE_FINISHED:
        view = move(client, match.id, view) if view.legal_cards else client.get_match(match_id=match.id).match.view
    return view


def against_bots(client, hands=1, **fields):
    return client.create_match(bots=["random"] * 3, rules=hearts.Rules(hand_limit=hands), **fields).match


class Awaited:
    """An AsyncClient whose every result is waited for."""

    def __init__(self, client):
        vars(self).update(_client=client, _runner=asyncio.Runner(loop_factory=asyncio.new_event_loop))

    def __setattr__(self, name, value):
        setattr(self._client, name, value)

    def __getattr__(self, name):
        found = getattr(self._client, name)
        return (lambda *args, **fields: self._wait(found(*args, **fields))) if callable(found) else found

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()
        self._runner.close()

    def _wait(self, result):
        return self._each(result) if inspect.isasyncgen(result) else self._runner.run(result)

    def _each(self, items):
        async def following():
            return await anext(items, None)

        while (item := self._runner.run(following())) is not None:
            yield item
