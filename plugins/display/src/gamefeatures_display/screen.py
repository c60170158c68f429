"""All that the window shows of one game, and the input that it hands to a player."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

import pygame

from gamefeatures import Controller, Element, Engine, Face, Game, Pawn, Replacements, Scope, World
from gamefeatures_display.assets import Assets
from gamefeatures_display.buttons import Buttons
from gamefeatures_display.devices import Devices
from gamefeatures_display.drawing.effects import Effects
from gamefeatures_display.drawing.hud import HudPainter
from gamefeatures_display.drawing.pictures import Pictures
from gamefeatures_display.drawing.scene import Scene
from gamefeatures_display.drawing.typesetter import Typesetter
from gamefeatures_display.drawing.view import View
from gamefeatures_display.keyboard import current_layout
from gamefeatures_display.keying import TakesText
from gamefeatures_display.media_errors import BAD_VALUE, MediaErrors
from gamefeatures_display.outfit import Outfit
from gamefeatures_display.routing import Router
from gamefeatures_display.screenshots import save_screenshot, thumbnail_of
from gamefeatures_display.sound import Speaker
from gamefeatures_display.window import Window
from gamefeatures_input import KeyboardLayout, Keys, OwnKeys

if TYPE_CHECKING:
    from gamefeatures.commands import Host
from gamefeatures_topdown import Camera, LookShown, Viewport


class Screen:
    """A resizable window. In each frame: `pump`, `before_tick` for each tick, and `draw`.

    With `unseen`, a machine that has no screen draws into memory instead of raising NoScreenError.
    """

    def __init__(
        self, engine: Engine, size: tuple[int, int] = (1280, 720), *, unseen: bool = False
    ) -> None:
        self.volume: float = 1.0
        """The player's own volume, from 0 to 1. It multiplies the setting `display.volume`."""
        self.dropped: list[Path] = []
        """The files that `pump` saw dropped on the window. Take out those that you handle."""
        self._window = Window(size, unseen)
        self._errors = MediaErrors()
        self._assets = Assets(engine)
        self._pictures = Pictures(self._assets, self._errors)
        self._speaker = Speaker(self._assets, self._errors)
        self._devices = Devices()
        self._buttons = Buttons()
        typesetter = Typesetter(self._assets, self._errors)
        self._hud = HudPainter(self._pictures, typesetter, self._buttons, self._errors)
        self._view = View()
        self._router = Router(self._devices, self._buttons, self._view)
        self._seconds, self._pumped_at = 0.0, time.perf_counter()
        self._player: Controller | None = None
        self._world: World | None = None
        self._setup: object = None
        self._watching = Scope()
        self._scene: Scene | None = None
        self._effects = Effects(self._view, self._hud.typesetter)
        self._outfit, self._keys_scope = Outfit(self._assets, self._errors), Scope()
        self._input, self._layout_scope = engine.features["input"], Scope()
        self._host_scope = Scope()
        self._provide_layout()

    @property
    def surface(self) -> pygame.Surface:
        """What the last `draw` drew."""
        return self._window.surface

    @property
    def fullscreen(self) -> bool:
        """Whether the window fills the screen. Setting it does nothing where no driver can."""
        return self._window.fullscreen

    @fullscreen.setter
    def fullscreen(self, wanted: bool) -> None:
        if wanted != self._window.fullscreen:
            self._window.toggle_fullscreen()

    def wear(self, face: Face) -> None:
        """Use a game's title, icon, fonts, colours and backdrop for the window."""
        self._outfit.wear(face)
        self._hud.typesetter.use(face.fonts)
        self._hud.forget()
        self._pictures.forget()

    def use_keys(self, keys: OwnKeys) -> None:
        """Give the player's own choice of keys to every game of the engine.

        :meta private:
        """
        self._keys_scope.close()
        self._keys_scope = Scope()
        self._input.provide(self._keys_scope, OwnKeys, keys)

    def use_host(self, host: Host) -> None:
        """Let the widgets of every game of the engine reach the program, as `world[Host]`.

        :meta private:
        """
        from gamefeatures.commands import Host  # It imports click, which one's own loop can spare.

        self._host_scope.close()
        self._host_scope = Scope()
        self._input.provide(self._host_scope, Host, host)

    def show(self, game: Game | None, player: Controller | None) -> None:
        """Choose the game to draw, and the player who sees it. With no player, an onlooker does."""
        self._player, world = player, game.world if game else None
        if game is not None and (setup := game.setup) is not self._setup:
            # A feature that has come, or come again, may have other files.
            self._setup, self._assets.replacements = setup, Replacements(game)
            self._hud.forget()
            self._pictures.forget()
            self._speaker.forget()
            self._errors.forget()
        if world is not self._world:
            self._watching.close()
            self._world = world
            self._scene = Scene(world, self._pictures, self._errors) if world else None
            self._view.forget()
            self._effects.clear()
            self._hud.ask_again()
            if world is not None:
                self._watching = world.scope.child()
                world.on(self._watching, LookShown, self._look)

    def pump(self, *, raw: bool = False) -> list[str]:
        """Hand the devices' input to the player. Return the keys that went down, and "quit".

        With `raw`, the keys work neither the HUD nor the game.
        """
        player, buttons, devices = self._player, self._buttons, self._devices
        replaying = player is not None and player.world.authority and player.world.game.following
        keys, pressed = player.get(Keys) if player and not replaying else None, []
        in_menu = bool(player and player.hud.focus)
        router, now = self._router, time.perf_counter()
        if keys and in_menu != devices.in_menu:
            keys.release_all()
        devices.in_menu = in_menu
        if keys and devices.motion_has_stopped():
            keys.move("mouse_motion", 0, 0)
        for event in pygame.event.get():
            if event.type == pygame.WINDOWFOCUSLOST and keys:
                keys.release_all()
            if event.type == pygame.DROPFILE and event.file:
                self.dropped.append(Path(event.file))
            if event.type == pygame.KEYMAPCHANGED:
                self._provide_layout()
            if player:
                router.hear(player, event)
            for key, x, y in devices.translate(event):
                went_down = devices.went_down(key, x, y)
                if went_down and key == "f11":
                    self._window.toggle_fullscreen()
                elif raw and went_down:
                    pass
                elif player and router.takes(player, key, (x, y), went_down):
                    continue
                elif went_down and player and not router.reaches_world(player, key):
                    pass
                elif keys and not (in_menu and self._is_paused()):
                    keys.move(key, x, y)
                pressed += [key] if went_down else []
            self._hud.ask_again()
        if player and router.finish(player, min(0.1, now - self._pumped_at)):
            self._hud.ask_again()
        self._pumped_at = now
        if keys and player and player.pawn and not in_menu:
            keys.move(
                "mouse_position",
                *((0, 0) if devices.on_pad else self._view.from_focus(devices.pointer)),
            )
        is_typing = buttons.edited() or (player and isinstance(player.hud.focus, TakesText))
        self._window.take_text(bool(is_typing))
        if buttons.edited():
            pygame.key.set_text_input_rect(buttons.editor.place)
        return pressed

    def before_tick(self) -> None:
        """Note where everything is, so that frames between this tick and the next can glide."""
        if self._scene is not None:
            self._scene.remember()

    def draw(
        self,
        seconds: float,
        *,
        between: float = 1.0,
        overlay: Element | None = None,
        message: Element = "",
    ) -> None:
        """Draw one frame, which comes `seconds` after the last.

        `between` says how far the frame lies from the previous tick to the latest, from 0 to 1. An
        `overlay` covers the frame as a menu does. A `message` is at the bottom, over everything.
        """
        surface, scene, view, player = self.surface, self._scene, self._view, self._player
        if scene is not None and scene.world.game.map:
            scene.between = between
            self._draw_world(surface, scene, seconds)
        else:
            self._outfit.draw_backdrop(surface)
        self._seconds = seconds
        if not seconds:
            self._hud.ask_again()
        self._hud.draw(surface, player, scene, view, self._router.pointer, overlay)
        self._hud.draw_message(surface, message)
        if (arrow := self._router.arrow) is not None:
            self._hud.marks.draw_arrow(surface, arrow)
        if pygame.mouse.get_visible() == self._hud.draws_pointer:
            pygame.mouse.set_visible(not self._hud.draws_pointer)
        self._pictures.next_frame()
        self._speaker.next_frame()
        pygame.display.flip()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Save the last frame as a .png, .jpg or .bmp file: whole, or not at all."""
        save_screenshot(self.surface, Path(path))

    def thumbnail(self) -> Callable[[], bytes]:
        """Draw the world without the HUD, and return a function that gives it as a small PNG.

        Any thread may call that function. It returns empty bytes if there was no map to draw.
        """
        if self._scene is None or not self._scene.world.game.map:
            return bytes
        surface = pygame.Surface(self.surface.size, 0, self.surface)
        self._draw_world(surface, self._scene, 0.0)
        return partial(thumbnail_of, surface)

    def close(self) -> None:
        """Close the window."""
        self._watching.close()
        self._layout_scope.close()
        self._keys_scope.close()
        self._host_scope.close()
        pygame.quit()

    def __enter__(self) -> Self:
        """Return the screen itself. The window closes when the `with` block ends."""
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _provide_layout(self) -> None:
        self._layout_scope.close()
        self._layout_scope = Scope()
        self._input.provide(self._layout_scope, KeyboardLayout, current_layout())

    def _draw_world(self, surface: pygame.Surface, scene: Scene, seconds: float) -> None:
        view, player = self._view, self._player
        subject = player.viewpoint if player else next(iter(scene.world.actors(Pawn)), None)
        try:
            if subject is not None and (subject.position is not None or Camera in subject):
                view.aim(subject, scene.position(subject))
            lean, wanted = self._devices.lean(surface.size), player and player.get(Viewport)
            view.follow(scene.extent(), surface.size, lean, seconds, wanted or Viewport())
            self._effects.advance(scene, seconds)
            scene.draw(surface, view, self._effects.blinking, seconds)
            self._effects.draw(surface)
        except BAD_VALUE as error:
            self._errors.note("A part of the world cannot be drawn", repr(error))
            self._effects.clear()
            view.forget()

    def _is_paused(self) -> bool:
        """A paused game reads no input, so a key that reached it would act when it went on."""
        menus = self._player and self._player.hud.widgets("HUD.Layer.Menu")
        return bool(menus) and not self._seconds

    def _look(self, event: LookShown) -> None:
        if self._world is not None:
            settings, pawn = self._world.settings["display"], self._player and self._player.pawn
            self._effects.start(event, pawn.id if pawn else None, settings["shake"])
            self._speaker.play(event, self._view.centre, settings["volume"] * self.volume)
