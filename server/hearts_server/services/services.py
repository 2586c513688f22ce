"""All the services of one replica, wired together."""

from hearts_server.services.applications import Applications
from hearts_server.services.door import Door
from hearts_server.services.invites import Invites
from hearts_server.services.limits import Limits
from hearts_server.services.matches import Matches
from hearts_server.services.players import Players
from hearts_server.services.presence import Presence
from hearts_server.services.profiles import Profiles
from hearts_server.services.quick_match import QuickMatch
from hearts_server.services.settings import Settings
from hearts_server.services.streams import Streams
from hearts_server.services.tables import Tables
from hearts_server.services.thinking import Thinker
from hearts_server.services.timekeeper import Timekeeper
from hearts_server.services.turns import Turns
from hearts_server.services.watching import Watching
from hearts_server.store.store import Store
from hearts_server.tasks import Tasks


class Services:
    def __init__(self, settings: Settings, store: Store) -> None:
        self.settings, self.store, self.tasks = settings, store, Tasks()
        self.players = Players(settings, store)
        self.applications = Applications(store, self.players)
        self.door = Door(settings.operator_key, self.players, self.applications)
        self.limits = Limits(settings, store)
        self.streams = Streams(settings, store, self.door, self.tasks)
        self.presence = Presence(store)
        invites = Invites(store)
        self.matches = Matches(settings, store, self.players, invites)
        self.tables = Tables(settings, store, self.players, self.matches, invites, self.limits)
        self.watching = Watching(self.matches, store.ledgers, self.streams)
        self.turns = Turns(self.matches, store.ledgers, self.streams, self.presence)
        self.quick_match = QuickMatch(settings, store, self.players, self.matches, self.limits)
        self.profiles = Profiles(self.players, self.applications, self.matches, store.ledgers, self.door)
        self.thinker = Thinker(settings, store)
        self.matches.documents.on_due = Timekeeper(self.matches, self.thinker).attend

    async def start(self) -> None:
        self.store.start()
        self.streams.start()
        await self.thinker.start()

    async def close(self) -> None:
        await self.tasks.close()
        await self.thinker.close()
        await self.store.close()
