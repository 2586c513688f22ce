"""One client, many users of it, and connections that keep breaking under all of them at once."""

import asyncio
import random
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import hearts
from tests.sdk.kinds import against_bots, first_legal, move, signed_up
from tests.sdk.proxy import Proxy

USERS, CUTS = 6, 25


@pytest.fixture(params=["grpc", "http"])
def stormy(request, server):
    calm, pauses = threading.Event(), random.Random(1)

    def storm():
        for _ in range(CUTS):
            if not calm.wait(pauses.uniform(0, 0.08)):
                proxy.cut()

    with Proxy(getattr(server, request.param)) as proxy:
        threading.Thread(target=storm, daemon=True).start()
        yield proxy.address
        calm.set()


def test_threads_that_share_a_client_each_see_every_event_once(stormy):
    def play(_):
        player = signed_up(client.with_token(None))
        match, sequences, turn = against_bots(player), [], 1
        for message in player.watch_match(match_id=match.id):
            sequences += [event.sequence for event in message.events]
            if message.view.legal_cards and message.view.turn == turn:
                turn = move(player, match.id, message.view).turn
        return sequences == list(range(1, message.view.sequence + 1)) and turn

    with hearts.Client(stormy) as client, ThreadPoolExecutor(USERS) as threads:
        assert list(threads.map(play, range(USERS))) == [15] * USERS


async def test_tasks_that_share_a_client_each_see_every_event_once(stormy):
    async def play():
        player = client.with_token((await client.create_player(name="Ada")).token)
        match = (await player.create_match(bots=["random"] * 3, rules=hearts.Rules(hand_limit=1))).match
        sequences, turn = [], 1
        async for message in player.watch_match(match_id=match.id):
            sequences += [event.sequence for event in message.events]
            view, cards = message.view, first_legal(message.view)
            if view.turn == turn == 1:
                turn = (await player.pass_cards(match_id=match.id, cards=cards, turn=turn)).view.turn
            elif cards and view.turn == turn:
                turn = (await player.play_card(match_id=match.id, card=cards[0], turn=turn)).view.turn
        return sequences == list(range(1, view.sequence + 1)) and turn

    async with hearts.AsyncClient(stormy) as client:
        assert await asyncio.gather(*(play() for _ in range(USERS))) == [15] * USERS
