"""The `pressline` command."""

import io
import pkgutil
import sys
from importlib import import_module

import click

from pressline_cli import commands
from pressline_cli.options import Misuse, folder_option


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name.replace("_", "-") for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"{commands.__name__}.{cmd_name.replace('-', '_')}").command
        command.name = cmd_name
        return folder_option(command) if all(param.name != "folder" for param in command.params) else command

    def invoke(self, ctx: click.Context) -> object:
        # Titles and paths come in every script, and not every terminal does.
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            click.echo("\nStopped. It is safe to run this again.", err=True)
            ctx.exit(1)
        except BrokenPipeError:
            raise  # Click leaves without a word.
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise Misuse(f"{place}{error.strerror or error}.") from None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="pressline")
@folder_option
def main() -> None:
    """Push a Markdown draft. One post comes out, whatever fails on the way.

    Exit status: 0 all is well, 1 something needs attention or is unfinished, 2 wrong use or configuration.
    """
