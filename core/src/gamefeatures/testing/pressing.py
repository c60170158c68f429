"""Works one player's HUD for the check: opens its menus, and presses each button once."""

from __future__ import annotations

from contextlib import suppress
from itertools import count

from gamefeatures.kernel.base.errors import NotFoundError
from gamefeatures.players.actors import Controller
from gamefeatures.players.elements import Button, controls
from gamefeatures.players.hud_slots import LAYERS, SLOTS
from gamefeatures.players.input import BLOCKED


class Presser:
    """A curious player, who does one thing in each step of a game."""

    def __init__(self) -> None:
        self._pressed: set[tuple[str, str]] = set()
        self._turns, self._held = count(), ""

    def step(self, player: Controller) -> None:
        """Press a button that is new. With none left, leave the menu, or try an input tag."""
        hud, game = player.hud, player.world.game
        if self._held:
            player.release(self._held)
        menus = [layer for layer in LAYERS[1:] if hud.widgets(layer)]
        for slot in menus[-1:] or (*SLOTS, LAYERS[0]):
            for each in controls(hud.view(slot)):
                is_live = isinstance(each, Button) and "disabled" not in str(each.style)
                if is_live and (key := (hud._menu_name(), each.label)) not in self._pressed:
                    self._pressed.add(key)
                    with suppress(NotFoundError):  # Its view may differ each time.
                        hud.click(each.label)
                    return
        declared = {tag for name in game.features for tag in game.engine.features[name].tags}
        tags = sorted(tag for tag in declared - {BLOCKED} if tag.startswith("Input."))
        if not hud.back() and tags:
            self._held = tags[next(self._turns) % len(tags)]
            player.press(self._held)
