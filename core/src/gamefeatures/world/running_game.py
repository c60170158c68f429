"""The game, as code inside its world sees it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, Protocol

from gamefeatures.basics.scope import Scope
from gamefeatures.basics.urls import GameUrl, TravelKind

if TYPE_CHECKING:
    from gamefeatures.features.requests import LoadState, Request
    from gamefeatures.game.engine import Engine
    from gamefeatures.players.actors import Controller, GameMode, GameState


class RunningGame(Protocol):
    """What `world.game` offers. `Game` documents each member."""

    ended: bool
    online: bool
    seed: int

    @property
    def engine(self) -> Engine: ...

    @property
    def map(self) -> str: ...

    @property
    def following(self) -> bool: ...

    @property
    def url(self) -> GameUrl: ...

    @property
    def switches(self) -> dict[str, bool]: ...

    @property
    def experience(self) -> str: ...

    @property
    def experience_source(self) -> str: ...

    @property
    def features(self) -> list[str]: ...

    @property
    def state(self) -> LoadState: ...

    @property
    def players(self) -> list[Controller]: ...

    @property
    def local_player(self) -> Controller | None: ...

    @property
    def game_mode(self) -> GameMode | None: ...

    @property
    def game_state(self) -> GameState: ...

    def add_player(
        self, name: str, *, bot: bool = False, local: bool = True, scope: Scope | None = None
    ) -> Controller: ...

    def respawn(self, player: Controller) -> None: ...

    def set_experience(
        self,
        experience: str | None = None,
        *,
        enable: Iterable[str] = (),
        disable: Iterable[str] = (),
        options: Mapping[str, str] | None = None,
        wait: bool = True,
    ) -> Request: ...

    def travel(
        self,
        url: str,
        *,
        seamless: bool = False,
        kind: TravelKind = "absolute",
        transition: str | None = None,
        transition_seconds: float | None = None,
        wait: bool = True,
    ) -> Request: ...

    def when_loaded(self, scope: Scope, call: Callable[[], object], priority: int = 0) -> None: ...

    def add_report(self, scope: Scope, report: Callable[[], Mapping[str, Any]]) -> None: ...

    def end(self, *, success: bool = True, reason: str = "") -> None: ...
