"""The `hearts` command. Each subcommand is the `command` of the module of its name, imported only when it is used."""

from importlib import import_module

import click

from hearts._version import __version__

_COMMANDS = ("serve", "play", "new-bot", "bot", "arena", "compare", "tournament", "verify", "worker", "admin")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = import_module(f"hearts_server.cli.{cmd_name.replace('-', '_')}").command
        return command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="hearts")
def main() -> None:
    """A Hearts server for apps, bots and browsers. Start with `hearts serve`."""
