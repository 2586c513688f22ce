"""AdminService."""

from hearts.v1 import admin_service_pb2 as pb
from hearts_server.api.call import Call
from hearts_server.api.player_service import player_message, statistics_message
from hearts_server.errors import Reason, Refusal
from hearts_server.matches.match import EndCause, Match
from hearts_server.matches.seating import abandon
from hearts_server.services.applications import Application
from hearts_server.services.credentials import Role
from hearts_server.services.ids import numbers_from
from hearts_server.services.matches import other_application
from hearts_server.services.players import Player
from hearts_server.services.services import Services
from hearts_server.store.ledgers import Shelf
from hearts_server.wire.matches import match_message
from hearts_server.wire.times import duration_message, timestamp_message


class AdminService:
    def __init__(self, services: Services) -> None:
        self._services, self._applications = services, services.applications
        self._matches, self._players = services.matches, services.players

    async def CreateApplication(self, request: pb.CreateApplicationRequest, call: Call) -> pb.CreateApplicationResponse:
        call.caller.require(Role.OPERATOR)
        application = await self._applications.create(request.name, request.request_id)
        return pb.CreateApplicationResponse(application=_application(application))

    async def ListApplications(self, request: pb.ListApplicationsRequest, call: Call) -> pb.ListApplicationsResponse:
        call.caller.require(Role.OPERATOR)
        found, last = await self._applications.page(numbers_from(request.page_token, 1, "pageToken")[0], 100)
        return pb.ListApplicationsResponse(applications=map(_application, found), next_page_token=str(last or ""))

    async def IssueKey(self, request: pb.IssueKeyRequest, call: Call) -> pb.IssueKeyResponse:
        call.caller.require(Role.OPERATOR)
        key_id, key = await self._applications.issue_key(request.application_id)
        return pb.IssueKeyResponse(key_id=key_id, key=key)

    async def RevokeKey(self, request: pb.RevokeKeyRequest, call: Call) -> pb.RevokeKeyResponse:
        call.caller.require(Role.OPERATOR)
        application = await self._applications.revoke_key(request.application_id, request.key_id)
        self._services.door.forget(application.id)
        return pb.RevokeKeyResponse(application=_application(application))

    async def ScanMatches(self, request: pb.ScanMatchesRequest, call: Call) -> pb.ScanMatchesResponse:
        ids, token = await self._scan(call, "match", request.page_token)
        matches = [match for match in await self._matches.documents.try_many(ids) if isinstance(match, Match)]
        return pb.ScanMatchesResponse(matches=map(self._match, matches), next_page_token=token)

    async def InspectMatch(self, request: pb.InspectMatchRequest, call: Call) -> pb.InspectMatchResponse:
        call.caller.require(Role.OPERATOR)
        return pb.InspectMatchResponse(match=self._match(await self._matches.read(call.caller, request.match_id)))

    async def EndMatch(self, request: pb.EndMatchRequest, call: Call) -> pb.EndMatchResponse:
        application = call.caller.require(Role.OPERATOR, Role.APPLICATION)

        def end(match: Match, now: int) -> Match:
            if application not in ("", match.setup.application):
                raise other_application()
            if match.setup.tournament:
                raise Refusal(Reason.TOURNAMENT_MATCH, "That match is a tournament's; cancel the tournament to end it.")
            return abandon(match, EndCause.CANCELLED, now)

        match = await self._matches.change(request.match_id, end)
        return pb.EndMatchResponse(match=match_message(match, application, self._matches.now(match)))

    async def ScanPlayers(self, request: pb.ScanPlayersRequest, call: Call) -> pb.ScanPlayersResponse:
        ids, token = await self._scan(call, "player", request.page_token)
        players = [p for p in await self._players.documents.try_many(ids) if isinstance(p, Player) and not p.erased]
        return pb.ScanPlayersResponse(players=map(_player, players), next_page_token=token)

    async def InspectPlayer(self, request: pb.InspectPlayerRequest, call: Call) -> pb.InspectPlayerResponse:
        call.caller.require(Role.OPERATOR)
        player = await self._players.within_reach(call.caller, request.player_id)
        rows = await self._services.store.ledgers.page(player.id, Shelf.OPEN, 0, 100, newest_first=True)
        statistics = await statistics_message(self._services, player)
        return pb.InspectPlayerResponse(
            player=_player(player), statistics=statistics, open_match_ids=[id for id, _ in rows]
        )

    async def UpdatePlayer(self, request: pb.UpdatePlayerRequest, call: Call) -> pb.UpdatePlayerResponse:
        call.caller.require(Role.OPERATOR)
        player = await self._players.within_reach(call.caller, request.player_id)
        if request.HasField("name"):
            player = await self._services.profiles.rename(player.id, request.name)
        if request.HasField("banned"):
            player = await self._services.profiles.set_banned(player.id, request.banned)
        return pb.UpdatePlayerResponse(player=_player(player))

    async def ErasePlayer(self, request: pb.ErasePlayerRequest, call: Call) -> pb.ErasePlayerResponse:
        call.caller.require(Role.OPERATOR, Role.APPLICATION)
        await self._services.profiles.erase((await self._players.within_reach(call.caller, request.player_id)).id)
        return pb.ErasePlayerResponse()

    async def ListOverdue(self, request: pb.ListOverdueRequest, call: Call) -> pb.ListOverdueResponse:
        call.caller.require(Role.OPERATOR)
        rows = sorted(await self._services.store.deadlines.overdue(), key=lambda row: -row[2])[:1_000]
        return pb.ListOverdueResponse(
            overdue=[
                pb.Overdue(kind=kind, id=id, late=duration_message(late), failures=n) for kind, id, late, n in rows
            ]
        )

    async def SetSignUp(self, request: pb.SetSignUpRequest, call: Call) -> pb.SetSignUpResponse:
        call.caller.require(Role.OPERATOR)
        if request.HasField("open"):
            await self._services.limits.set_sign_up(request.open)
        return pb.SetSignUpResponse(open=await self._services.limits.is_sign_up_open())

    async def _scan(self, call: Call, kind: str, token: str) -> tuple[list[str], str]:
        call.caller.require(Role.OPERATOR)
        partition, cursor = numbers_from(token, 2, "pageToken")
        ids, place = await self._services.store.scan(kind, (partition, cursor))
        return ids, ".".join(map(str, place or ()))

    def _match(self, match: Match) -> pb.MatchDetails:
        details = pb.MatchDetails(
            match=match_message(match, "", self._matches.now(match)),
            application_id=match.setup.application,
            update_time=timestamp_message(match.time),
        )
        details.match.creator_id = match.setup.creator
        details.match.labels.update(dict(match.setup.labels))
        return details


def _application(application: Application) -> pb.Application:
    keys = [pb.ApplicationKey(id=key.label, create_time=timestamp_message(key.created)) for key in application.keys]
    created = timestamp_message(application.created)
    return pb.Application(id=application.id, name=application.name, create_time=created, keys=keys)


def _player(player: Player) -> pb.PlayerDetails:
    return pb.PlayerDetails(
        player=player_message(player),
        create_time=timestamp_message(player.created),
        application_id=player.application,
        user_id=player.user_id,
        banned=player.banned,
    )
