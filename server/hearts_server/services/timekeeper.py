"""What happens when a match's deadline comes."""

import asyncio

from hearts_server import metrics
from hearts_server.bots.catalog import CHEAP
from hearts_server.errors import Reason, Refusal
from hearts_server.matches.match import EndCause, Match, Mover
from hearts_server.matches.moves import move_for
from hearts_server.matches.seating import abandon
from hearts_server.matches.view import current_hand
from hearts_server.services.autoplay import is_bot_due, seed_for, with_bot_moves, with_timeouts
from hearts_server.services.matches import Matches
from hearts_server.services.thinking import Thinker


class Timekeeper:
    def __init__(self, matches: Matches, thinker: Thinker) -> None:
        self._matches, self._thinker = matches, thinker

    async def attend(self, id: str) -> None:
        timeouts = 0

        def tick(match: Match, now: int) -> Match:
            nonlocal timeouts
            timed = with_timeouts(match, now, self._matches.documents.resumed(id))
            timeouts = timed.moves - match.moves
            timed = with_bot_moves(timed, now)
            is_idle = timed is match and now >= self._matches.idle_until(match)
            return abandon(match, EndCause.IDLE, now) if is_idle else timed

        try:
            match = await self._matches.change(id, tick)
            metrics.TIMEOUTS.inc(timeouts)
            if is_bot_due(match, self._matches.now(match)):
                thinkers = [seat for seat in match.to_act if match.table.seats[seat].bot not in ("", *CHEAP)]
                await asyncio.gather(*[self._think(match, seat) for seat in thinkers])
        except Refusal as refusal:
            if refusal.reason is not Reason.MATCH_NOT_FOUND:
                raise

    async def _think(self, match: Match, seat: int) -> None:
        view, in_tournament = current_hand(match, seat), bool(match.setup.tournament)
        seed, limit = seed_for(match, seat), match.setup.turn_timeout
        cards = await self._thinker.choose(view, seed, must_be_expert=in_tournament, limit=limit)

        def move(latest: Match, now: int) -> Match:
            is_same_turn = seat in latest.to_act and current_hand(latest, seat) == view
            return move_for(latest, seat, cards, Mover.BOT, now) if is_same_turn else latest

        await self._matches.change(match.setup.id, move)
