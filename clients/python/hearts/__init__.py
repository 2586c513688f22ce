"""The Python client of a Hearts server. What is named here, and the messages in `hearts.v1`, are the public API."""

from hearts._async_client import AsyncClient
from hearts._client import Client
from hearts._errors import HeartsError
from hearts._version import __version__
from hearts.v1.match_pb2 import Match, MatchResult
from hearts.v1.rules_pb2 import Rules
from hearts.v1.turn_service_pb2 import Turn
from hearts.v1.view_pb2 import PHASE_ABANDONED, PHASE_FINISHED, PHASE_PASSING, PHASE_PLAYING, PHASE_WAITING, View

__all__ = [
    "PHASE_ABANDONED",
    "PHASE_FINISHED",
    "PHASE_PASSING",
    "PHASE_PLAYING",
    "PHASE_WAITING",
    "AsyncClient",
    "Client",
    "HeartsError",
    "Match",
    "MatchResult",
    "Rules",
    "Turn",
    "View",
    "__version__",
]
