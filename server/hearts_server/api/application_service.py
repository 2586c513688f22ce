"""ApplicationService."""

from hearts.v1 import application_service_pb2 as pb
from hearts_server.api.call import Call
from hearts_server.api.player_service import player_message
from hearts_server.services.credentials import Role
from hearts_server.services.players import Player
from hearts_server.services.services import Services
from hearts_server.wire.times import timestamp_message


class ApplicationService:
    def __init__(self, services: Services) -> None:
        self._services, self._players = services, services.players

    async def EnsurePlayer(self, request: pb.EnsurePlayerRequest, call: Call) -> pb.EnsurePlayerResponse:
        application = call.caller.require(Role.APPLICATION)
        player = await self._services.applications.ensure_user(application, request.user_id, request.name)
        if request.name and request.name.strip() != player.name:
            player = await self._services.profiles.rename(player.id, request.name)
        return pb.EnsurePlayerResponse(player=player_message(player))

    async def IssueToken(self, request: pb.IssueTokenRequest, call: Call) -> pb.IssueTokenResponse:
        player = await self._own(call, request.player_id)
        token = await self._players.issue_token(player.id, request.device)
        self._services.door.forget(player.id)
        return pb.IssueTokenResponse(token=token)

    async def ListTokens(self, request: pb.ListTokensRequest, call: Call) -> pb.ListTokensResponse:
        created = {token.label: token.created for token in (await self._own(call, request.player_id)).tokens}
        return pb.ListTokensResponse(
            tokens=[pb.DeviceToken(device=name, create_time=timestamp_message(time)) for name, time in created.items()]
        )

    async def RevokeToken(self, request: pb.RevokeTokenRequest, call: Call) -> pb.RevokeTokenResponse:
        player = await self._own(call, request.player_id)
        await self._players.revoke_token(player.id, request.device)
        self._services.door.forget(player.id)
        return pb.RevokeTokenResponse()

    async def _own(self, call: Call, player_id: str) -> Player:
        call.caller.require(Role.APPLICATION)
        return await self._players.within_reach(call.caller, player_id)
