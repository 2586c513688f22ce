"""The asyncio client."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from typing import TYPE_CHECKING, Any, Self

from google.protobuf.message import Message

from hearts import _resuming
from hearts._addresses import Address
from hearts._errors import HeartsError
from hearts._resuming import MatchPlace, Place, results_request
from hearts._retries import lacks_turn, repeatable, time_allowed
from hearts._rpc import rpc_of
from hearts._session import Session
from hearts.v1.match_pb2 import MatchResult
from hearts.v1.match_service_pb2 import WatchMatchResponse

if TYPE_CHECKING:
    from hearts._grpc import AsyncGrpcLink
    from hearts._rest import AsyncRestLink


def _link(address: Address) -> AsyncGrpcLink | AsyncRestLink:
    if address.rest:
        from hearts._rest import AsyncRestLink

        return AsyncRestLink(address)
    from hearts._grpc import AsyncGrpcLink

    return AsyncGrpcLink(address)


class AsyncClient(Session["AsyncGrpcLink | AsyncRestLink"]):
    """`Client` for asyncio: the same methods, awaited, and streams for `async for`. Use it in one event loop."""

    def __init__(
        self, server: str | Sequence[str] | None = None, token: str | None = None, *, retry_for: float = 60.0
    ) -> None:
        super().__init__(server, token, retry_for, _link)

    async def call(self, request: Message) -> Any:
        """See `Client.call`."""
        rpc, sent, attempts = rpc_of(request.DESCRIPTOR, streams=False), repeatable(request), self._attempts()
        if lacks_turn(request):
            sent.turn = (await self.get_match(match_id=sent.match_id)).match.view.turn
        while True:
            try:
                return await self._next_link(attempts).call(rpc, sent, self.token, time_allowed(sent))
            except HeartsError as error:
                if attempts.shows_done(rpc, error):
                    return rpc.response()
                await asyncio.sleep(attempts.pause_after(error))

    def watch_match(
        self, *, match_id: str, after: str = "", linger: bool = False
    ) -> AsyncGenerator[WatchMatchResponse]:
        """See `Client.watch_match`."""
        return self._follow(MatchPlace(match_id, after, linger))

    async def results(self, *, after: str = "", follow: bool = True) -> AsyncGenerator[MatchResult]:
        """See `Client.results`."""
        while True:
            page = await self.call(results_request(after, follow))
            for result in page.results:
                yield result
            if not follow and not page.results and page.cursor in ("", after):
                return
            after = page.cursor or after

    async def close(self) -> None:
        self._closed.set()
        for link in self._links.all:
            await link.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def _follow(self, place: Place) -> AsyncGenerator[Any]:
        rpc, attempts = rpc_of(place.request.DESCRIPTOR, streams=True), self._attempts()
        while not place.at_end:
            link = self._next_link(attempts)
            try:
                async with aclosing(link.stream(rpc, place.request, self.token, _resuming.SILENCE)) as messages:
                    async for message in messages:
                        attempts.succeeded()
                        if place.advance(message):
                            yield message
                if not place.at_end:
                    raise place.cut_short(link.address.text)
            except HeartsError as error:
                if not place.at_end and not place.recovers_from(error):
                    await asyncio.sleep(attempts.pause_after(error))
