"""AdviceService."""

from hearts.v1 import advice_service_pb2 as pb
from hearts_server.api.call import Call
from hearts_server.bots.questions import Rating
from hearts_server.rules.cards import NAMES, names_of
from hearts_server.services.advice import Advice, Mistake
from hearts_server.services.credentials import Role
from hearts_server.services.services import Services


class AdviceService:
    def __init__(self, services: Services) -> None:
        self._advice = Advice(services.settings, services.matches, services.thinker, services.limits)

    async def GetHint(self, request: pb.GetHintRequest, call: Call) -> pb.GetHintResponse:
        call.caller.require(Role.PLAYER)
        turn, ratings = await self._advice.hint(call.caller, request.match_id)
        return pb.GetHintResponse(moves=map(_rated, ratings), turn=turn)

    async def ReviewHand(self, request: pb.ReviewHandRequest, call: Call) -> pb.ReviewHandResponse:
        call.caller.require(Role.PLAYER)
        mistakes = await self._advice.review(call.caller, request.match_id, request.hand_number)
        return pb.ReviewHandResponse(mistakes=map(_mistake, mistakes))


def _rated(rating: Rating) -> pb.RatedMove:
    return pb.RatedMove(cards=names_of(rating.cards), expected_points=round(rating.points, 2))


def _mistake(mistake: Mistake) -> pb.Mistake:
    made, best = _rated(mistake.made), _rated(mistake.best)
    return pb.Mistake(
        trick_number=0 if mistake.view.passing else len(mistake.view.tricks) + 1,
        trick_cards=[NAMES[card] for card in mistake.view.trick],
        made=made,
        best=best,
        cost=round(made.expected_points - best.expected_points, 2),
    )
