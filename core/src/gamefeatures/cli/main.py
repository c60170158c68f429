"""The `gamefeatures` command: the core's subcommands, and those that features provide."""

import logging
import sys
from collections.abc import Sequence

import click

from gamefeatures.basics.errors import FeatureError, GameFeaturesError
from gamefeatures.cli.check import check
from gamefeatures.cli.explain import explain
from gamefeatures.cli.listing import list_installed
from gamefeatures.cli.new import new
from gamefeatures.cli.output import plain, plugins_print_to_stderr, show_log
from gamefeatures.cli.run import run
from gamefeatures.cli.schema import schema
from gamefeatures.cli.shared import engine_of, verbose_option
from gamefeatures.cli.switch import disable, enable

BAD_INPUT = 2


class _Commands(click.Group):
    """Loads a feature only when its command is used. Listing the commands imports nothing."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted({*self.commands, *_provided(ctx)})

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in self.commands:
            return self.commands[cmd_name]
        # It must be known before any feature loads, for a dedicated engine imports no `client` one.
        features = engine_of(ctx, dedicated=cmd_name == "serve").features
        providers = [each.name for each in features._providers("commands").get(cmd_name, ())]
        if len(providers) > 1:
            raise FeatureError(f'{" and ".join(providers)} both provide the command "{cmd_name}".')
        if not providers:
            return None
        with plugins_print_to_stderr():
            features.load(providers[0])
        for commands in features._hooks.ask("commands"):
            for command in commands:
                if command.name == cmd_name:
                    return command  # type: ignore[no-any-return]
        raise FeatureError(
            f'{providers[0]}/feature.toml provides the command "{cmd_name}", '
            "but its hook gamefeatures_commands returns none of that name."
        )

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        rows = {name: f"From the feature {owner}." for name, owner in _provided(ctx).items()}
        rows |= {name: each.get_short_help_str(70) for name, each in self.commands.items()}
        with formatter.section("Commands"):
            formatter.write_dl([(plain(name), plain(rows[name])) for name in sorted(rows)])


def _provided(ctx: click.Context) -> dict[str, str]:
    try:
        providers = engine_of(ctx).features._providers("commands")
    except GameFeaturesError:
        return {}  # A broken project file must not hide the help.
    return {name: features[0].name for name, features in providers.items()}


@click.group(
    cls=_Commands,
    commands=[check, disable, enable, explain, list_installed, new, run, schema],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="gamefeatures-core")
@verbose_option
def gamefeatures() -> None:
    """Run games that are built out of installed features."""


def main(arguments: Sequence[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    # The engine starts, and logs, before click has parsed a subcommand's options.
    show_log(verbose=bool({"-v", "--verbose"} & set(arguments)))
    try:
        gamefeatures.main(arguments, prog_name="gamefeatures")
    except GameFeaturesError as error:
        if error.__cause__ is not None:
            logging.getLogger("gamefeatures").info("The cause:", exc_info=error.__cause__)
        print(f"Error: {plain(error)}", file=sys.stderr)
        sys.exit(BAD_INPUT)
