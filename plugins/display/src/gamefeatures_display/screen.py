"""The window, and all that it shows of one game."""

from __future__ import annotations

import contextlib
import os
from pathlib import Path
from typing import Self

import pygame

from gamefeatures import Controller, Element, Engine, Game, GameFeaturesError, Scope, World
from gamefeatures_display.devices import Devices
from gamefeatures_display.drawing.effects import Effects
from gamefeatures_display.drawing.hud import HudPainter
from gamefeatures_display.drawing.pictures import Pictures
from gamefeatures_display.drawing.scene import Scene
from gamefeatures_display.drawing.theme import backdrop
from gamefeatures_display.drawing.view import View
from gamefeatures_display.quiet import quiet_drivers
from gamefeatures_display.sound import Speaker
from gamefeatures_input import Keys
from gamefeatures_topdown import LookShown


class NoScreenError(GameFeaturesError):
    """No window can be opened on this machine."""


class Screen:
    """A resizable window. In each frame: `pump`, `before_tick` for each tick, and `draw`.

    With `unseen`, a machine that has no screen draws into memory instead of raising NoScreenError.
    """

    def __init__(
        self, engine: Engine, size: tuple[int, int] = (1280, 720), *, unseen: bool = False
    ) -> None:
        _open_window(size, unseen)
        self._pictures = Pictures(engine)
        self._speaker = Speaker(engine)
        self._devices = Devices()
        self._hud = HudPainter(self._pictures)
        self._view = View()
        self._player: Controller | None = None
        self._world: World | None = None
        self._setup: object = None
        self._watching = Scope()
        self._scene: Scene | None = None
        self._effects = Effects(self._view, self._hud.typesetter)
        self._backdrop: pygame.Surface | None = None

    @property
    def surface(self) -> pygame.Surface:
        """What the last `draw` drew."""
        return pygame.display.get_surface() or pygame.Surface((1, 1))

    def show(self, game: Game | None, player: Controller | None) -> None:
        """Show a game as one of its players sees it, or with none as an onlooker does."""
        self._player, world = player, game.world if game else None
        if game is not None and (setup := game.setup) is not self._setup:
            # A feature that has come, or come again, may have other files.
            self._setup = setup
            self._pictures.forget()
            self._speaker.forget()
        if world is not self._world:
            self._watching.close()
            self._world, self._scene = world, Scene(world, self._pictures) if world else None
            self._view.forget()
            self._effects.clear()
            if world is not None:
                self._watching = world.scope.child()
                world.on(self._watching, LookShown, self._look)

    def pump(self) -> list[str]:
        """Hand the devices' input to the player. Return the keys that went down, and "quit"."""
        player, hud, devices = self._player, self._hud, self._devices
        replaying = player is not None and player.world.authority and player.world.game.following
        keys, pressed = player.get(Keys) if player and not replaying else None, []
        in_menu = bool(player and player.hud.focus)
        if keys and in_menu != devices.in_menu:
            keys.release_all()
        devices.in_menu = in_menu
        if keys and devices.motion_has_stopped():
            keys.move("mouse_motion", 0, 0)
        for event in pygame.event.get():
            if event.type == pygame.WINDOWFOCUSLOST and keys:
                keys.release_all()
            if player and event.type == pygame.TEXTINPUT:
                hud.type(player, event.text)
            for key, x, y in devices.translate(event):
                went_down = devices.went_down(key, x, y)
                if went_down and key == "f11":
                    with contextlib.suppress(pygame.error):  # Not every driver can.
                        pygame.display.toggle_fullscreen()
                elif went_down and player and hud.press(player, key, devices.pointer):
                    continue
                elif keys and not (in_menu and self._in_own_menu()):
                    keys.move(key, x, y)
                pressed += [key] if went_down else []
        if keys and player and player.pawn and not in_menu:
            keys.move(
                "mouse_position",
                *((0, 0) if devices.on_pad else self._view.from_focus(devices.pointer)),
            )
        return pressed

    def before_tick(self) -> None:
        """Note where everything is, so that frames between this tick and the next can glide."""
        if self._scene is not None:
            self._scene.remember()

    def draw(self, seconds: float, *, between: float = 1.0, overlay: Element | None = None) -> None:
        """Draw a frame that comes `seconds` after the last, `between` two ticks, from 0 to 1."""
        surface, scene, view, player = self.surface, self._scene, self._view, self._player
        if scene is not None and scene.world.game.map:
            scene.between = between
            view.follow(scene, player, surface.size, self._devices.lean(surface.size), seconds)
            self._effects.advance(scene, seconds)
            scene.draw(surface, view, self._effects.blinking, seconds)
            self._effects.draw(surface)
        else:
            if self._backdrop is None or self._backdrop.size != surface.size:
                self._backdrop = backdrop(surface.size)
            surface.blit(self._backdrop)
        pointer = self._devices.pointer
        if self._devices.on_pad and scene is not None:
            pointer = view.ahead_of_focus()
        self._hud.draw(surface, player, scene, view, pointer, overlay)
        if pygame.mouse.get_visible() == self._hud.draws_pointer:
            pygame.mouse.set_visible(not self._hud.draws_pointer)
        self._speaker.next_frame()
        pygame.display.flip()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Save the last frame as a picture."""
        try:
            pygame.image.save(self.surface, Path(path))
        except (pygame.error, OSError) as error:
            raise GameFeaturesError(f"The screenshot {path} cannot be written: {error}") from None

    def close(self) -> None:
        """Close the window."""
        self._watching.close()
        pygame.quit()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _in_own_menu(self) -> bool:
        """A paused game reads no input, so a key that reached it would act when it went on."""
        return bool(self._player and self._player.hud.widgets("HUD.Layer.Menu"))

    def _look(self, event: LookShown) -> None:
        if self._world is not None:
            settings, pawn = self._world.settings["display"], self._player and self._player.pawn
            self._effects.start(event, pawn.id if pawn else None, settings["shake"])
            self._speaker.play(event, self._view.centre, settings["volume"])


def _open_window(size: tuple[int, int], unseen: bool) -> None:
    try:
        with quiet_drivers():
            pygame.display.init()
        # SDL falls back to these by itself. Asked for by name, they are as good as a screen.
        stand_in = pygame.display.get_driver() in ("offscreen", "dummy")
        if stand_in and not (unseen or os.environ.get("SDL_VIDEODRIVER")):
            raise pygame.error("no display was found")
        pygame.font.init()
        pygame.display.set_caption("gamefeatures")
        pygame.display.set_mode(size, pygame.RESIZABLE)
    except pygame.error as error:
        pygame.quit()
        raise NoScreenError(f"There is no screen to open a window on: {error}.") from None
