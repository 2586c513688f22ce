"""PlayerService."""

from hearts.v1 import match_pb2
from hearts.v1 import player_service_pb2 as pb
from hearts_server.api.call import Call
from hearts_server.services.credentials import Role
from hearts_server.services.ids import numbers_from
from hearts_server.services.limits import RENAMES_PER_HOUR
from hearts_server.services.matches import STATISTICS
from hearts_server.services.players import Player
from hearts_server.services.services import Services
from hearts_server.services.text import checked_name
from hearts_server.store.ledgers import Shelf
from hearts_server.wire.matches import record_message
from hearts_server.wire.times import timestamp_message


def player_message(player: Player) -> match_pb2.Player:
    return match_pb2.Player(id=player.id, name=player.name)


async def statistics_message(services: Services, player: Player) -> pb.Statistics:
    totals = await services.store.ledgers.totals(player.id, len(STATISTICS))
    return pb.Statistics(**dict(zip(STATISTICS, totals, strict=True)))


class PlayerService:
    def __init__(self, services: Services) -> None:
        self._services, self._players = services, services.players

    async def CreatePlayer(self, request: pb.CreatePlayerRequest, call: Call) -> pb.CreatePlayerResponse:
        name = checked_name(request.name)
        await self._services.limits.count_new_player(call.address)
        player, token = await self._players.create_guest(name)
        return pb.CreatePlayerResponse(player=player_message(player), token=token)

    async def GetPlayer(self, request: pb.GetPlayerRequest, call: Call) -> pb.GetPlayerResponse:
        player = await self._players.calling(call.caller)
        statistics = await statistics_message(self._services, player)
        return pb.GetPlayerResponse(player=player_message(player), statistics=statistics)

    async def RenamePlayer(self, request: pb.RenamePlayerRequest, call: Call) -> pb.RenamePlayerResponse:
        id, name = call.caller.require(Role.PLAYER), checked_name(request.name)
        await self._services.limits.count("changes of name", id, RENAMES_PER_HOUR)
        return pb.RenamePlayerResponse(player=player_message(await self._services.profiles.rename(id, name)))

    async def ReplaceToken(self, request: pb.ReplaceTokenRequest, call: Call) -> pb.ReplaceTokenResponse:
        return pb.ReplaceTokenResponse(token=await self._players.replace_token(call.caller))

    async def ExportPlayer(self, request: pb.ExportPlayerRequest, call: Call) -> pb.ExportPlayerResponse:
        player = await self._players.calling(call.caller)
        ended, before = numbers_from(request.page_token, 2, "pageToken")
        listed = self._services.watching.listed
        matches, last = await listed(call.caller, Shelf.ENDED if ended else Shelf.OPEN, before, 20)
        if not ended and not last:
            more, last = await listed(call.caller, Shelf.ENDED, 0, 20 - len(matches))
            matches, ended = matches + more, 1
        return pb.ExportPlayerResponse(
            player=player_message(player),
            create_time=timestamp_message(player.created),
            statistics=await statistics_message(self._services, player),
            application_id=player.application,
            user_id=player.user_id,
            devices=[token.label for token in player.tokens],
            records=map(record_message, matches),
            next_page_token=f"{min(ended, 1)}.{last}" if last else "",
        )

    async def DeletePlayer(self, request: pb.DeletePlayerRequest, call: Call) -> pb.DeletePlayerResponse:
        await self._services.profiles.erase((await self._players.calling(call.caller)).id)
        return pb.DeletePlayerResponse()
