"""A player's open turns, for those who poll."""

import re
from time import monotonic
from zlib import crc32

from hearts_server.errors import Reason, Refusal
from hearts_server.matches.clock import deadline_of
from hearts_server.matches.match import Match
from hearts_server.matches.view import view_of
from hearts_server.services.agenda import Agenda
from hearts_server.services.autoplay import seed_for
from hearts_server.services.credentials import Caller, Role
from hearts_server.services.matches import Matches
from hearts_server.services.presence import Presence
from hearts_server.services.streams import Streams
from hearts_server.store.ledgers import Ledgers
from hearts_server.wire.views import turn_bytes

# A cursor names this many of the newest open turns, and counts those that opened before them as seen.
_NAMED = 128
_NO_DEADLINE = 10**15


def is_to_move(match: Match, seat: int) -> bool:
    return seat in match.to_act and not match.table.seats[seat].bot


def encoded_turn(match: Match, seat: int, now: int) -> bytes:
    return turn_bytes(match.setup.id, match.setup.rules, view_of(match, seat, now), seed_for(match, seat))


def urgency(match: Match) -> tuple[int, int, int]:
    """The order in which turns are listed, and a page token."""
    return deadline_of(match) or _NO_DEADLINE, match.opened, crc32(match.setup.id.encode())


class Turns:
    def __init__(self, matches: Matches, ledgers: Ledgers, streams: Streams, presence: Presence) -> None:
        self._matches, self._ledgers, self._streams, self._presence = matches, ledgers, streams, presence

    async def open(self, caller: Caller, after: str, wait: int) -> tuple[list[Match], str]:
        """The matches that await the caller, most urgent first, and a cursor for them."""
        player, until = caller.require(Role.PLAYER), monotonic() + wait / 1000
        seen_before, seen = _read_cursor(after)
        waiting: dict[str, Match] = {}
        wakers = []

        def wake() -> None:
            for waker in wakers:
                waker()

        def on_match(match: Match) -> None:
            if is_to_move(match, match.seat_of(player)):
                waiting[match.setup.id] = match
                wake()
            else:
                waiting.pop(match.setup.id, None)

        def has_news() -> bool:
            return any(m.opened > seen_before and _name(m, player) not in seen for m in waiting.values())

        self._presence.renew(player, extra=wait)
        agenda = Agenda(player, self._matches, self._ledgers, on_match, wake)
        try:
            await agenda.catch_up()
            if wait and not has_news():
                async with self._streams.open("turns", caller) as stream:
                    wakers.append(stream.wake)
                    while not has_news() and monotonic() < until:
                        await (agenda.catch_up() if agenda.is_behind else stream.sleep(until))
        finally:
            agenda.close()
        return sorted(waiting.values(), key=urgency), _cursor(list(waiting.values()), player)


def _name(match: Match, player: str) -> str:
    return f"{crc32(f'{match.setup.id} {match.turn_of(match.seat_of(player))}'.encode()):08x}"


def _cursor(waiting: list[Match], player: str) -> str:
    newest = sorted(waiting, key=lambda match: -match.opened)
    seen_before = newest[_NAMED].opened if len(newest) > _NAMED else 0
    return f"{seen_before}." + "".join(_name(match, player) for match in newest[:_NAMED])


def _read_cursor(cursor: str) -> tuple[int, set[str]]:
    parts = re.fullmatch(r"([0-9]{1,15})\.((?:[0-9a-f]{8})*)", cursor or "0.")
    if parts is None:
        raise Refusal(Reason.INVALID_CURSOR, "That is not a cursor from ListTurns; leave `after` out to start over.")
    return int(parts[1]), set(re.findall(".{8}", parts[2]))
