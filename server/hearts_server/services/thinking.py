"""Where the expert thinks."""

from hearts_server.bots.catalog import CHEAP
from hearts_server.matches.view import HandView
from hearts_server.rules.cards import CardSet
from hearts_server.services.settings import Settings
from hearts_server.store.store import Store


class Thinker:
    def __init__(self, settings: Settings, store: Store) -> None:
        self._settings, self._store = settings, store

    async def start(self) -> None:
        pass

    async def close(self) -> None:
        pass

    async def choose(self, view: HandView, seed: int, *, must_be_expert: bool) -> CardSet:
        return CHEAP["heuristic"](view, seed)
