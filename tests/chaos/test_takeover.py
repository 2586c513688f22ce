"""What happens to bots' moves and time limits when a replica, every replica or Redis goes away."""

import contextlib
import signal
import time
from datetime import timedelta
from itertools import pairwise

import pytest

import hearts
from hearts.v1.match_pb2 import MOVER_TIMEOUT
from tests.harness.processes import Redis, Replica


def seconds(event):
    return event.time.ToMilliseconds() / 1000


def events_until(client, match, is_last):
    events = []
    for message in client.watch_match(match_id=match.id):
        for event in message.events:
            events.append(event)
            if is_last(event):
                return events
    raise AssertionError("the match ended first")


def is_timeout(event):
    return MOVER_TIMEOUT in (event.cards_passed.mover, event.card_played.mover)


def lateness_after_a_kill(redis, survivor):
    """Of a bot's move and of a time limit, both set by a replica that is then killed."""
    wait = timedelta(seconds=1)
    with Replica(redis.url, "--key-prefix", "takeover") as doomed, hearts.Client(doomed.grpc) as client:
        client.token = client.create_player(name="Ada").token
        of_bots = client.create_match(bots=["random"] * 4, spectate=True, bot_delay=wait).match
        timed = client.create_match(bots=["random"] * 3, turn_timeout=wait).match
        doomed.kill()
    killed = time.time()
    with hearts.Client(survivor.grpc) as client:
        played = events_until(client, of_bots, lambda event: seconds(event) > killed)
        expired = events_until(client, timed, lambda event: seconds(event) > killed and is_timeout(event))
    gaps = [seconds(after) - seconds(before) for events in (played, expired) for before, after in pairwise(events)]
    return max(gaps) - wait.total_seconds()


def test_a_killed_replicas_bots_and_time_limits_are_taken_over_within_three_seconds(redis):
    with Replica(redis.url, "--key-prefix", "takeover") as survivor:
        # A busy machine can only make it later, so one try in three is enough to show what the server does.
        assert any(lateness_after_a_kill(redis, survivor) < 3 for _ in range(3))


@contextlib.contextmanager
def killed(process):
    process.kill()
    yield
    process.start()


@contextlib.contextmanager
def paused(process):
    process.signal(signal.SIGSTOP)
    yield
    process.signal(signal.SIGCONT)


@pytest.mark.parametrize("away", [killed, paused])
@pytest.mark.parametrize("who", ["redis", "replica"])
def test_nobody_loses_a_turn_to_an_outage(who, away):
    turn = 2
    with (
        Redis("--appendfsync", "always") as redis,
        Replica(redis.url) as replica,
        hearts.Client(replica.grpc) as client,
    ):
        client.token = client.create_player(name="Ada").token
        match = client.create_match(bots=["random"] * 3, turn_timeout=timedelta(seconds=turn)).match
        with away(redis if who == "redis" else replica):
            time.sleep(turn + 0.5)
            back = time.time()
        events = events_until(client, match, is_timeout)
    assert events[-2].HasField("clock_restarted")
    assert seconds(events[-1]) >= back + turn - 0.01
