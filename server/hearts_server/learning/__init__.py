"""Hearts for learning agents: a PettingZoo environment, and what it takes to play a trained policy on a server."""

from typing import TYPE_CHECKING

from hearts_server.learning.observations import CARDS, Observation, move, observe

if TYPE_CHECKING:
    from hearts import Rules
    from hearts_server.learning.environment import HeartsEnv

__all__ = ["CARDS", "Observation", "env", "move", "observe"]


def env(rules: "Rules | None" = None, *, render_mode: str | None = None) -> "HeartsEnv":
    """A match under these house rules. With `Rules(hand_limit=1)`, an episode is one hand."""
    try:
        from hearts_server.learning.environment import HeartsEnv
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(f"{error}. Install hearts-server with its `learning` extra.") from None
    return HeartsEnv(rules, render_mode)
