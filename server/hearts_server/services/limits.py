"""The limits that hold across replicas, and whether sign-up is open."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from msgspec import Struct

from hearts_server.errors import Reason, Refusal
from hearts_server.services import ids
from hearts_server.services.credentials import Caller, Role
from hearts_server.services.settings import HOUR, Settings
from hearts_server.store.kind import packed
from hearts_server.store.store import Store

RENAMES_PER_HOUR = 30


class _Tally(Struct, frozen=True):
    count: int
    until: int


class _Policy(Struct, frozen=True):
    sign_up_open: bool


class Limits:
    def __init__(self, settings: Settings, store: Store) -> None:
        self._settings, self._ledgers = settings, store.ledgers
        self._tallies = store.documents(packed("tally", _Tally, expiry=lambda tally: tally.until))
        self._policy = store.documents(packed("policy", _Policy))

    async def is_sign_up_open(self) -> bool:
        policy = await self._policy.get("server")
        return policy.sign_up_open if policy else self._settings.sign_up == "open"

    async def set_sign_up(self, is_open: bool) -> None:
        await self._policy.update("server", lambda *_: _Policy(is_open))

    async def count_new_player(self, address: str) -> None:
        if not await self.is_sign_up_open():
            raise Refusal(Reason.SIGN_UP_CLOSED, "This server takes no new guests; ask its operator for a way in.")
        await self.count("new players from one address", address, self._settings.new_players_per_hour)

    async def count(self, what: str, subject: str, most: int, amount: int = 1) -> None:
        """Raises RATE_LIMITED if the subject has had `most` of these in an hour, and else adds `amount`."""

        def add(tally: _Tally | None, now: int) -> _Tally | None:
            count, until = (tally.count, tally.until) if tally and tally.until > now else (0, now + HOUR)
            if count >= most:
                wait = (until - now) / 1000
                raise Refusal(Reason.RATE_LIMITED, f"The limit is {most} {what} an hour; wait {wait:.0f}s.", wait)
            return _Tally(count + amount, until) if amount else tally

        await self._tallies.update(ids.hashed_id(what, subject), add)

    @asynccontextmanager
    async def trying_invite(self, address: str) -> AsyncIterator[None]:
        """Counts an INVITE_NOT_FOUND raised inside it, and refuses an address that has had too many."""
        what, most = "wrong invite codes from one address", self._settings.wrong_invites_per_hour
        await self.count(what, address, most, 0)
        try:
            yield
        except Refusal as refusal:
            if refusal.reason is Reason.INVITE_NOT_FOUND:
                await self.count(what, address, most)
            raise

    async def check_open_matches(self, caller: Caller) -> None:
        is_application = caller.role is Role.APPLICATION
        most = self._settings.matches_per_application if is_application else self._settings.matches_per_player
        if await self._ledgers.commitments(caller.id) >= most:
            raise Refusal(
                Reason.TOO_MANY_MATCHES, f"You have {most} open matches, the limit; finish or leave some.", 30
            )
