"""What the commands that play a game share: their options, and how they begin and end."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import math
import os
import sys
import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NoReturn

import click

from gamefeatures.cli.common_options import (
    bare_engine,
    choice_options,
    engine_of,
    json_option,
    verbose_option,
)
from gamefeatures.cli.hangs import HANG_SECONDS, HangWatch
from gamefeatures.cli.output import plain, plugins_print_to_stderr, print_json
from gamefeatures.cli.results import print_result, result_of
from gamefeatures.experiences.plan import UserChoices
from gamefeatures.experiences.url_options import PLAYER_NAME
from gamefeatures.game.engine import Engine, core_of
from gamefeatures.game.game import Game
from gamefeatures.kernel.base.errors import GameFeaturesError

if TYPE_CHECKING:
    from gamefeatures.cli.host import Host

FAILED = 1
INTERRUPTED = 130
MAX_SECONDS = 10**9
MAX_PLAYERS = 1000
_NAP_SECONDS = 0.005
_MOST_BEHIND = 0.25


@dataclass
class Launch:
    """The options that a command made with `game_command` was given, and the steps of its game.

    A command usually calls `open`, `begin`, `play` and `finish`, in that order.
    """

    engine: Engine
    """The engine in which the game will open."""
    url: str = ""
    """The game URL as it was typed. Empty if none was given."""
    seconds: float | None = None
    """`--seconds`: how much game time to play. With None, until the game is ended."""
    seed: int | None = None
    """`--seed`: the seed of the game's random numbers. With None, the engine's is used."""
    players: int = 0
    """`--players`: how many people `begin` adds."""
    experience: str | None = None
    """`--experience`: the id of the experience to use in place of the map's."""
    enable: tuple[str, ...] = ()
    """Each `--enable`: the name, path or URL of a feature to switch on."""
    disable: tuple[str, ...] = ()
    """Each `--disable`: the name of a feature to switch off."""
    as_json: bool = False
    """`--json`: whether `finish` prints JSON instead of tables."""
    options: dict[str, Any] = field(default_factory=dict)
    """The values of the command's own options, and of those that features provide."""
    url_is_missing: bool = False
    """Whether the command needs a URL and got none. An option such as `--load` may replace it."""
    hang_seconds: float = HANG_SECONDS
    """`--hang-seconds`: a tick that lasts this many real seconds is reported."""
    _hangs: HangWatch | None = None

    def watching(self) -> contextlib.AbstractContextManager[None]:
        """Return a context in which a tick that hangs is reported. `game_command` enters it."""
        self._hangs = HangWatch(self.engine, self.hang_seconds)
        return self._hangs

    def open(self, *, wait: bool = True) -> Game:
        """Open the game by `open_by_option`, or else by `open_url`. Then call `begin`."""
        return self.open_by_option() or self.open_url(wait=wait)

    def open_by_option(self) -> Game | None:
        """Open the game that an option such as `--load` asks for. Return None if none does."""
        game: Game | None = core_of(self.engine).features.hooks.call(
            "open_game",
            engine=self.engine,
            url=self.url,
            enable=self.enable,
            disable=self.disable,
            options=self.options,
        )
        return game

    def open_url(self, *, wait: bool = True) -> Game:
        """Open a new game on the URL, whatever the options ask for."""
        if self.url_is_missing:
            raise click.UsageError("Missing argument 'URL'.")
        return self.engine.open(
            self.url,
            experience=self.experience,
            enable=self.enable,
            disable=self.disable,
            seed=self.seed,
            wait=wait,
        )

    def begin(self, game: Game) -> None:
        """Let features act on their options, and add the players."""
        core_of(self.engine).features.hooks.call("use_options", game=game, options=self.options)
        name = game.url.options.get(PLAYER_NAME)
        present = sum(each.local and not each.bot for each in game.players) if game.resumed else 0
        for number in range(present + 1, self.players + 1) if not game.following else ():
            game.add_player(name if name and number == 1 else f"Player {number}")

    def show(self, game: Game, host: Host) -> None:
        """Let features add to the menus and keys of the host, once the game has begun."""
        hooks = core_of(self.engine).features.hooks
        hooks.call("use_host", game=game, host=host, options=self.options)

    def play(self, game: Game) -> bool:
        """Run the game for `seconds`, or to its end. Return False if Ctrl-C stopped it.

        It runs as fast as it can, except while it is online.
        """
        # Before Python 3.13, `monotonic` moves in steps of nearly a whole tick on Windows.
        rate, due = self.engine.tick_rate, time.perf_counter()
        last = math.inf if self.seconds is None else game.ticks + int(self.seconds * rate + 1e-6)
        try:
            while game.ticks < last and not game.ended and game in self.engine.games:
                if not game.online:
                    game.advance(ticks=1)
                elif (early := due - time.perf_counter()) > 0:
                    # Short naps, because a transport that is polled once a tick loses packets.
                    time.sleep(min(early, _NAP_SECONDS))
                    game.advance(ticks=0)
                else:
                    due = max(due, time.perf_counter() - _MOST_BEHIND) + 1 / (rate * game.speed)
                    game.advance(ticks=1)
        except KeyboardInterrupt:
            return False
        return True

    def end(self, game: Game) -> None:
        """Call the hook `gamefeatures_finish_game` on a game that is about to close.

        `finish` does this too.
        """
        has_hung = self._hangs is not None and self._hangs.hung_at == self._hangs.ticks()
        if game.world.kernel.mid_tick and (has_hung or self.engine.dedicated):
            print("The game was stopped in the middle of a tick, and not saved.", file=sys.stderr)
        elif game in self.engine.games and game.experience:
            hooks = core_of(self.engine).features.hooks
            hooks.call("finish_game", game=game, options=self.options)

    def finish(
        self, game: Game, *, interrupted: bool = False, extra: Mapping[str, Any] | None = None
    ) -> NoReturn:
        """Close the game, print how it went, and exit with the status for that.

        `extra` holds a command's own keys for `--json`.
        """
        with plugins_print_to_stderr():
            self.end(game)
            result = result_of(game, close=True)
        if self.as_json and game.reason:
            print(plain(game.reason), file=sys.stderr)
        if self.as_json:
            print_json({**result, **(extra or {})})
        else:
            print_result(result, game)
        failed = result["faults"] or not game.success
        raise click.exceptions.Exit(INTERRUPTED if interrupted else FAILED if failed else 0)


def game_command(
    *own: click.Parameter,
    without: Collection[str] = (),
    seed: int | None = 0,
    url: bool = True,
    plays: bool = True,
) -> Callable[[Callable[[Launch], object]], click.Command]:
    """Return a decorator that makes a command from a function which takes a `Launch`.

    The command has the options of `run`, less those named in `without`, and its `own`. `seed` is
    the default of `--seed`, and `url` says whether a URL is required. A command that only plans
    games for other processes passes `plays=False`: no feature is then imported for its
    `initial_state`.
    """

    def make(function: Callable[[Launch], object]) -> click.Command:
        @click.command(function.__name__, cls=GameCommand)
        @click.argument("url", required=False, metavar="URL" if url else "[URL]")
        @click.option(
            "--seconds",
            type=click.FloatRange(0, MAX_SECONDS),
            callback=_finite,
            help="Stop after this much game time, if the game has not ended by then.",
        )
        @click.option(
            "--seed", type=int, default=seed, show_default=True, help="The seed of random numbers."
        )
        @click.option(
            "--players",
            type=click.IntRange(0, MAX_PLAYERS),
            default=1,
            show_default=True,
            help="How many people to add.",
        )
        @click.option(
            "--hang-seconds",
            type=click.FloatRange(0.1, 86_400),
            callback=_finite,
            default=HANG_SECONDS,
            show_default=True,
            help="Report a tick that lasts this long.",
        )
        @choice_options
        @json_option
        @verbose_option
        @functools.wraps(function)
        def command(**values: Any) -> None:
            known = {each.name for each in dataclasses.fields(Launch)} - {"engine", "options"}
            common = {key: values.pop(key) for key in known if key in values}
            common |= {"url": common["url"] or "", "url_is_missing": url and common["url"] is None}
            launch = Launch(bare_engine(click.get_current_context()), **common, options=values)
            choices = UserChoices(enable=launch.enable, disable=launch.disable)
            core = core_of(launch.engine)
            core.features.only_plans = not plays
            with plugins_print_to_stderr():
                core.run(core.prepare_to_play(choices))
                for path in filter(os.path.exists, launch.enable):  # It may have `command_hooks`.
                    with contextlib.suppress(GameFeaturesError):  # Opening the game will say why.
                        launch.engine.features.register(path)
                for each in core.features.providers("command_hooks").get(function.__name__, ()):
                    if each.name not in core.features.switched_off:
                        # The game will skip a broken mod, and say why.
                        with contextlib.suppress(*[GameFeaturesError] if each.source.mod else []):
                            core.run(core.features.load(each.name))
            with launch.watching():
                function(launch)

        command.params = [each for each in command.params if each.name not in without] + [*own]
        return command

    return make


class GameCommand(click.Command):
    """A command that also takes features' options. It loads a feature only if one is used."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        typed = {argument.partition("=")[0] for argument in args}
        engine, help_only = bare_engine(ctx), not typed.isdisjoint(ctx.help_option_names)
        features = core_of(engine).features
        # A broken project file must not hide the help. The command itself will report it.
        with plugins_print_to_stderr(), contextlib.suppress(GameFeaturesError):
            if not help_only:
                features.browsing = False
                engine_of(ctx)
        with plugins_print_to_stderr():
            for option, providers in features.providers("options").items():
                *command, flag = option.split()
                if command in ([], [self.name]) and (help_only or flag in typed):
                    for provider in providers:
                        if provider not in features.catalog.dormant:
                            engine.features.load(provider.name)
            answers = features.hooks.call("options", command=self.name)
        ctx.meta["gamefeatures.options"] = [option for answer in answers for option in answer]
        return super().parse_args(ctx, args)

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        return [*super().get_params(ctx), *ctx.meta.get("gamefeatures.options", ())]


def _finite(ctx: click.Context, param: click.Parameter, value: float | None) -> float | None:
    if value is not None and not math.isfinite(value):
        raise click.BadParameter(f"{value} is not a length of time.")
    return value
