"""Tournaments on a real server, through the SDK."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import pytest

import hearts
from hearts.v1 import tournament_pb2
from tests.harness.processes import OPERATOR_KEY, eventually

# No move times out unless a test means it to, however loaded the machine.
PATIENT = {"seconds": 3600}
QUICK = {"turn_timeout": {"nanos": 50_000_000}, "start_allowance": {}}
DUPLICATE, LEAGUE = tournament_pb2.TOURNAMENT_FORMAT_DUPLICATE, tournament_pb2.TOURNAMENT_FORMAT_LEAGUE


def lowest(view):
    return view.legal_cards[: 3 if view.phase == hearts.PHASE_PASSING else 1]


def refusal(method, **fields):
    with pytest.raises(hearts.HeartsError) as caught:
        method(**fields)
    return caught.value.reason


def every(method, field, **fields):
    """All pages of a list."""
    items, token = [], ""
    while True:
        page = method(page_token=token, **fields)
        items += getattr(page, field)
        if not (token := page.next_page_token):
            return items


def answer(client, turn, cards=None):
    cards, fields = cards or lowest(turn.view), {"match_id": turn.match_id, "turn": turn.view.turn}
    if turn.view.phase == hearts.PHASE_PASSING:
        return client.pass_cards(cards=cards, **fields).view
    return client.play_card(card=cards[0], **fields).view


def turns_of(client, count=1):
    """Waits until the player has so many open turns."""
    return eventually(lambda: len(turns := client.list_turns(wait={"seconds": 1}).turns) >= count and turns, 60)


class Hall(ExitStack):
    """An organiser, their latest tournament and whoever else a test needs."""

    def __init__(self, addresses):
        super().__init__()
        self.addresses, self.id = addresses, ""
        self.threads = self.enter_context(ThreadPoolExecutor(16))
        self.anyone = self.enter_context(hearts.Client(addresses))
        self.operator = self.anyone.with_token(OPERATOR_KEY)
        self.organiser = self.player("Organiser")
        self.callback(self._cancel)

    def player(self, name="Player"):
        return self.anyone.with_token(self.anyone.create_player(name=name).token)

    def application(self):
        made = self.operator.create_application(name="App").application
        return self.anyone.with_token(self.operator.issue_key(application_id=made.id).key)

    def create(self, names=(), bots=(), **settings):
        """Returns the invites."""
        entrants = [*({"name": name} for name in names), *({"bot": bot} for bot in bots)]
        made = self.organiser.create_tournament(settings={"turn_timeout": PATIENT, **settings}, entrants=entrants)
        self.id = made.tournament.id
        return [entrant.invite_code for entrant in made.tournament.entrants[: len(names)]]

    def entered(self, names=(), bots=(), **settings):
        """Returns a client for each name."""
        return [self.enter(invite) for invite in self.create(names, bots, **settings)]

    def enter(self, invite, name="Player"):
        client = self.player(name)
        client.enter_tournament(invite_code=invite)
        return client

    def play(self, client, bot=lowest, addresses=None):
        """Answers the player's turns until the test ends or the returned client is closed."""
        own = self.enter_context(hearts.Client(addresses or self.addresses, client.token))
        self.threads.submit(own.play, bot)
        return own

    def do(self, command, **fields):
        return getattr(self.organiser, command)(tournament_id=self.id, **fields)

    def now(self):
        return self.do("get_tournament").tournament

    def until(self, condition, seconds=120):
        """Asks less often the longer it waits, since asking is work for the server too."""
        began = time.monotonic()
        while not condition(tournament := self.now()):
            waited = time.monotonic() - began
            assert waited < seconds, f"still false after {seconds} s of {tournament}"
            time.sleep(min(0.03 + waited / 8, 0.5))
        return tournament

    def run(self):
        """Starts it, waits for its end and returns its rows by name."""
        self.do("start_tournament")
        return self.rows_at_end()

    def rows_at_end(self):
        self.until(lambda tournament: tournament.HasField("end_time"))
        return {row.name: row for row in self.do("get_standings").standings.rows}

    def matches(self, client=None, **fields):
        method = (client or self.organiser).list_tournament_matches
        return every(method, "matches", tournament_id=self.id, page_size=100, **fields)

    def faults(self, client=None, **fields):
        return every((client or self.organiser).list_faults, "faults", tournament_id=self.id, **fields)

    def _cancel(self):
        with suppress(hearts.HeartsError):
            self.operator.retry_for = 1
            self.operator.cancel_tournament(tournament_id=self.id)
