"""`hearts new-bot`, which lives in the SDK so that it comes with either distribution."""

from hearts._commands.new_bot import command

__all__ = ["command"]
