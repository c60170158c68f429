"""`gamefeatures run`: a game with no window, as fast as it goes."""

import dataclasses
import math
from typing import Any

import click

from gamefeatures.basics.errors import GameFeaturesError
from gamefeatures.basics.urls import GameUrl
from gamefeatures.cli.output import plugins_print_to_stderr, print_json, print_table, shown
from gamefeatures.cli.shared import choice_options, engine_of, json_option, verbose_option
from gamefeatures.game.game import Game
from gamefeatures.game.maps import map_endings
from gamefeatures.game.options import PLAYER_NAME

FAILED = 1
INTERRUPTED = 130


class _OpenToOptions(click.Command):
    """Takes the options that features provide, loading a feature only if its option is used."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        typed = {argument.partition("=")[0] for argument in args}
        try:
            features = engine_of(ctx).features
        except GameFeaturesError:
            # A broken project file must not hide the help. The command itself will report it.
            return super().parse_args(ctx, args)
        with plugins_print_to_stderr():
            for option, providers in features._providers("options").items():
                *command, flag = option.split()
                if command in ([], [self.name]) and typed & {flag, *ctx.help_option_names}:
                    for provider in providers:
                        features.load(provider.name)
            answers = features._hooks.ask("options", command=self.name)
        ctx.meta["gamefeatures.options"] = [option for answer in answers for option in answer]
        return super().parse_args(ctx, args)

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        return [*super().get_params(ctx), *ctx.meta.get("gamefeatures.options", ())]


def _finite(ctx: click.Context, param: click.Parameter, value: float | None) -> float | None:
    if value is not None and not math.isfinite(value):
        raise click.BadParameter(f"{value} is not a length of time.")
    return value


@click.command(cls=_OpenToOptions)
@click.argument("url")
@click.option(
    "--seconds",
    type=click.FloatRange(min=0),
    callback=_finite,
    help="Game time to run. Without it, until a feature ends the game.",
)
@click.option("--seed", type=int, default=0, show_default=True, help="The seed of all chance.")
@click.option(
    "--players", type=click.IntRange(min=0), default=1, show_default=True, help="Idle players."
)
@choice_options
@json_option
@verbose_option
@click.pass_context
def run(
    ctx: click.Context,
    /,
    url: str,
    seconds: float | None,
    seed: int,
    players: int,
    experience: str | None,
    enable: tuple[str, ...],
    disable: tuple[str, ...],
    as_json: bool,
    **provided: Any,
) -> None:
    """Play the map at URL with no window, and print how it went.

    Exits 1 if the game had faults, or a feature ended it as a failure.
    """
    engine = engine_of(ctx)
    with plugins_print_to_stderr():
        game = engine.open(url, experience=experience, enable=enable, disable=disable, seed=seed)
        engine.features._hooks.ask("use_options", game=game, options=provided)
        name = GameUrl.parse(url, map_endings(engine.features)).options.get(PLAYER_NAME)
        for number in range(1, players + 1):
            game.add_player(name if name and number == 1 else f"Player {number}")
        finished = _play(game, seconds)
        result = _result(game)
        game.close()
    result["faults"] = [dataclasses.asdict(fault) for fault in game.world.faults]
    if as_json:
        print_json(result)
    else:
        _print_result(result, game)
    ctx.exit(INTERRUPTED if not finished else FAILED if result["faults"] or not game.success else 0)


def _play(game: Game, seconds: float | None) -> bool:
    try:
        if seconds is not None:
            game.advance(seconds=seconds)
        while seconds is None and not game.ended and game in game.engine.games:
            game.advance(seconds=1)
    except KeyboardInterrupt:
        return False
    return True


def _result(game: Game) -> dict[str, Any]:
    return {
        "map": game.map,
        "experience": game.experience,
        "experience_source": game.experience_source,
        "features": game.features,
        "ticks": game.ticks,
        "state_hash": game.state_hash(),
        "players": [
            {"name": player.name, "position": player.pawn.position if player.pawn else None}
            for player in game.players
        ],
        "reports": game.reports(),
    }


def _print_result(result: dict[str, Any], game: Game) -> None:
    ending = "" if not game.ended else ", ended" if game.success else ", ended as a failure"
    summary = {
        "Map": result["map"] or "(empty)",
        "Experience": f"{result['experience']} (chosen by: {result['experience_source']})",
        "Features": ", ".join(result["features"]) or "(none)",
        "Played": f"{game.ticks / game.engine.tick_rate:.2f} s in {result['ticks']} ticks{ending}",
        "State hash": result["state_hash"],
    }
    print_table("", ["", ""], summary.items())
    players = [(each["name"], _position(each["position"])) for each in result["players"]]
    print_table("", ["Player", "Position"], players)
    for feature, report in result["reports"].items():
        print_table(f"Report of {feature}", ["", ""], [(k, shown(v)) for k, v in report.items()])
    faults = [(each["feature"], each["actor"] or "", each["message"]) for each in result["faults"]]
    print_table("Faults (-v shows tracebacks)", ["Feature", "Actor", "Error"], faults)


def _position(position: tuple[float, ...] | None) -> str:
    return ", ".join(f"{part:.1f}" for part in position) if position else "no pawn"
