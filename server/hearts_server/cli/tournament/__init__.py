"""`hearts tournament`. The commands import what they need when they run, so that `hearts --help` stays quick."""

import io
import sys

import click

from hearts_server.cli.tournament import organising, results


@click.group("tournament", commands=[*organising.COMMANDS, *results.COMMANDS])
def command() -> None:
    """Rank bots, or people, on a server.

    TOURNAMENT is an id, the link to a standings page, or an entrant's invite. With no --token, a command acts as the
    organiser who created the tournament on this machine, or, given an invite, as the bot that entered with it here.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name may be in a script that this terminal lacks
