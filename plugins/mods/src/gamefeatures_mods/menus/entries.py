"""What mods add to a host: buttons on its Mods screen, drops, and the offer of missing mods."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from gamefeatures import Button, Element, Game, Needed, Row, translatable
from gamefeatures.modding import mod_places
from gamefeatures_mods.menus.dialogs import Dialog, paragraph
from gamefeatures_mods.menus.files import install_file, remove_file
from gamefeatures_mods.menus.installer import Installer
from gamefeatures_mods.menus.screens import GetMods, Indexes
from gamefeatures_mods.mods import Mods

if TYPE_CHECKING:
    from gamefeatures.commands import Host

_PACK = "mods.pack"


class ModMenus:
    """The plugin's part in one window."""

    def __init__(self, host: Host) -> None:
        self._host, self._installer = host, Installer(host)
        self._dropped: list[Path] = []
        """Files wait their turn, since several can be dropped at once."""

    def add_to(self, game: Game) -> None:
        """Add the screens and parts for a game that the window has begun to show."""
        host, installer, scope = self._host, self._installer, game.scope
        installer.attach(game)

        def button(name: str, order: int, label: str, click: Callable[[], object]) -> None:
            host.add_part(scope, name, lambda: Button(game.tr(label), click), order)

        host.add_screen(scope, "get_mods", partial(GetMods, installer))
        host.add_screen(scope, "indexes", partial(Indexes, installer))
        host.add_part(
            scope, "mods/restart", lambda: paragraph(installer.restart_notice(), "accent"), 30
        )
        button("mods/get", 40, translatable("Get mods"), partial(host.show, "get_mods"))
        button("mods/update", 50, translatable("Update all"), self._update)
        button("mods/undo", 60, translatable("Undo"), self._undo)
        button("mods/export", 70, translatable("Make a pack"), self._export)
        host.add_part(scope, "mod/manage", self._manage, 10)
        host.add_part(scope, "missing/get", self._get_missing, 10)
        host.on_drop(scope, self._dropped.append)
        game.between_ticks(scope, self._take_next_drop)

    def _take_next_drop(self) -> None:
        if self._dropped and not self._installer.is_busy:
            install_file(self._installer, self._dropped.pop(0))

    def _manage(self, name: str) -> Element:
        installer, tr = self._installer, self._installer.game.tr
        if (candidate := installer.candidate_of(name)) is None:
            return ""
        if not candidate.is_locked:
            return Button(tr("Remove"), partial(remove_file, installer, candidate, name))
        remove = partial(installer.propose, lambda mods: mods.remove(name), tr("Remove"))
        return Row(Button(tr("Update"), partial(self._update, name)), Button(tr("Remove"), remove))

    def _update(self, *names: str) -> None:
        installer, tr = self._installer, self._installer.game.tr
        installer.propose(
            lambda mods: mods.update(*names), tr("Update"), if_none=tr("There is no update")
        )

    def _undo(self) -> None:
        self._installer.propose(Mods.undo, self._installer.game.tr("Undo"))

    def _export(self) -> None:
        installer, game = self._installer, self._installer.game
        path = mod_places(game.engine).project_file.with_name(_PACK)

        def tell(notes: list[str]) -> None:
            text = game.tr(
                "{file} holds your mods, their order and your settings. "
                "A friend can drop it on their window.",
                file=path,
            )
            lines = [paragraph(text), *(paragraph(each, "dim") for each in notes)]
            installer.ask(Dialog(game.tr("The pack is ready"), lines))

        installer.consult(lambda mods: mods.export_pack(path, with_files=True), tell)

    def _get_missing(self, needs: Sequence[Needed], try_again: Callable[[], object]) -> Element:
        installer, tr = self._installer, self._installer.game.tr

        def get() -> None:
            player = installer.game.local_player
            refusal = player and player.hud.focus

            def go_on() -> None:
                if player and refusal:
                    player.hud.remove(refusal)
                try_again()

            installer.propose(lambda mods: mods.sync(needs), tr("Install and play"), go_on)

        return Button(tr("Get the mods"), get, "primary")
