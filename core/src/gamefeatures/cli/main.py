"""The `gamefeatures` command: the core's subcommands, and those that features provide."""

import contextlib
import logging
import sys
from collections.abc import Sequence

import click

from gamefeatures.cli.check import check
from gamefeatures.cli.common_options import bare_engine, close_engine, engine_of, verbose_option
from gamefeatures.cli.enable_disable import disable, enable
from gamefeatures.cli.explain import explain
from gamefeatures.cli.launch import GameCommand
from gamefeatures.cli.listing import list_installed
from gamefeatures.cli.new import new
from gamefeatures.cli.output import plain, plugins_print_to_stderr, show_log
from gamefeatures.cli.run import run
from gamefeatures.cli.schema import schema
from gamefeatures.experiences.needs import MissingFeaturesError
from gamefeatures.experiences.project import project_file, read_project
from gamefeatures.game.engine import Engine, core_of
from gamefeatures.kernel.base.errors import FeatureError, GameFeaturesError

BAD_INPUT = 2
_HELP_ONLY = "gamefeatures.help_only"
_PLUGIN_OF_COMMAND = {
    **{name: name for name in ("batch", "bundle", "mods", "saves")},
    "bisect": "batch",
    "replay": "batch",
    "play": "display",
    "serve": "net",
    "show": "tiled",
    "translate": "translation",
    "import-tags": "unreal-tags",
}
"""Only for the message about a command that the manual shows and that is not installed."""


class _Commands(click.Group):
    """The group of all subcommands. It loads a feature only when that feature's command is used."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted({*self.commands, *_descriptions(ctx)})

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        ctx.meta[_HELP_ONLY] = not set(ctx.help_option_names).isdisjoint(args)
        try:
            return super().resolve_command(ctx, args)
        except click.UsageError:
            if (plugin := _PLUGIN_OF_COMMAND.get(args[0])) is None:
                raise
            ctx.fail(f"No such command {args[0]!r}. It comes with gamefeatures-{plugin}.")

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in self.commands:
            return self.commands[cmd_name]
        # It must be known before any feature loads, for a dedicated engine imports no `client` one.
        dedicated = cmd_name == "serve"
        # The project is not read yet, so nothing of it can pose as an installed command.
        command = _provided(bare_engine(ctx, dedicated), cmd_name)
        plays = isinstance(command, GameCommand) and not ctx.meta.get(_HELP_ONLY)
        if plays and read_project(project_file()).features:
            close_engine(ctx)  # The project's features may take the place of loaded ones.
            bare_engine(ctx, dedicated)
            return _provided(engine_of(ctx), cmd_name)
        if command is None and (ctx.resilient_parsing or ctx.meta.get(_HELP_ONLY)):
            # Completion and help only look, so the project's command is described and not loaded.
            line = _descriptions(ctx).get(cmd_name)
            return None if line is None else click.Command(cmd_name, help=plain(line))
        if command is None:
            return _provided(engine_of(ctx), cmd_name)
        with contextlib.suppress(GameFeaturesError):  # A game, if it opens one, will report it.
            engine_of(ctx)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        rows = _descriptions(ctx)
        rows |= {name: each.get_short_help_str(200) for name, each in self.commands.items()}
        with formatter.section("Commands"):
            formatter.write_dl([(plain(name), plain(rows[name])) for name in sorted(rows)])


def _provided(engine: Engine, name: str) -> click.Command | None:
    """Load the feature that provides a command, and return the command."""
    features = core_of(engine).features
    providers = [each.name for each in features.providers("commands").get(name, ())]
    if len(providers) > 1:
        raise FeatureError(f'{" and ".join(providers)} both provide the command "{name}".')
    if not providers:
        return None
    with plugins_print_to_stderr():
        engine.features.load(providers[0])
    for commands in features.hooks.call("commands"):
        for command in commands:
            if command.name == name:
                return command  # type: ignore[no-any-return]
    raise FeatureError(
        f'{providers[0]}/feature.toml provides the command "{name}", '
        "but its hook gamefeatures_commands returns none of that name."
    )


def _descriptions(ctx: click.Context) -> dict[str, str]:
    with contextlib.suppress(GameFeaturesError):  # A broken project file must not hide the help.
        engine_of(ctx)
    found = {}
    for name, (feature, *_) in core_of(bare_engine(ctx)).features.providers("commands").items():
        listed = feature.manifest.provides.commands
        lines = {k.lower(): v for k, v in listed.items()} if isinstance(listed, dict) else {}
        found[name] = (
            lines.get(name) or feature.manifest.description or f"From the feature {feature.name}."
        )
    return found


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
        if isinstance(error, MissingFeaturesError) and (source := error.source):
            source = f'"{source}"' if " " in source else source
            print(
                plain(f"To fetch what it needs: gamefeatures mods sync {source}"), file=sys.stderr
            )
        sys.exit(BAD_INPUT)
