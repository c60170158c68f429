"""Installs a file that the player has dropped on the window or named, and removes a dropped one."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from gamefeatures import Engine, Row
from gamefeatures.modding import mod_places
from gamefeatures.project import ProjectEditor
from gamefeatures_mods.candidates import Candidate
from gamefeatures_mods.dropins import REMOVED, install_dropped, remove_dropped, usable_candidates
from gamefeatures_mods.menus.dialogs import Dialog, code_mark, code_warning, paragraph
from gamefeatures_mods.menus.installer import Installer
from gamefeatures_mods.needs import Needs
from gamefeatures_mods.packs import is_pack
from gamefeatures_mods.plan import Plan
from gamefeatures_mods.project_choices import edits_to_forget, make_edits


def install_file(installer: Installer, path: Path) -> None:
    """Install a pack, a wheel, a zip file or a folder. Plain data goes in without a question."""
    game = installer.game

    def take_wheel(plan: Plan) -> None:
        if plan.code or any(each.old for each in plan.changes) or not plan.changes:
            installer.show_plan(plan, game.tr("Install"), if_none=game.tr("You have it already"))
        else:
            installer.apply(plan)

    if path.suffix.lower() == ".whl":
        installer.consult(lambda mods: mods.add(path), take_wheel)
    elif is_pack(path):
        installer.propose(lambda mods: mods.import_pack(path), game.tr("Install"))
    else:
        installer.run(lambda _: _contents(game.engine, path), partial(_offer, installer, path))


def remove_file(installer: Installer, candidate: Candidate, name: str) -> None:
    """Ask, and take a mod out of the drop-in folder."""
    game = installer.game
    text = game.tr(
        "{file} and all mods in it are moved to {folder}.",
        file=candidate.place.name,
        folder=(mod_places(game.engine).folder or Path()) / REMOVED,
    )
    remove = partial(
        installer.run, lambda _: _remove(game.engine, name), lambda _: installer.follow([]), True
    )
    installer.ask(Dialog(game.tr("This will change"), [paragraph(text)], game.tr("Remove"), remove))


def _offer(installer: Installer, path: Path, contents: dict[str, bool]) -> None:
    game = installer.game
    install: Callable[[], None] = partial(
        installer.run, lambda _: install_dropped(game.engine, path), installer.follow, True
    )
    if not any(contents.values()):
        install()
        return
    lines = [
        Row(paragraph(game.tr("Install {name} {new}", name=name, new="")), code_mark(game, code))
        for name, code in contents.items()
    ]
    title = game.tr("This will change")
    installer.ask(Dialog(title, lines, game.tr("Install"), install, code_warning(game)))


def _contents(engine: Engine, path: Path) -> dict[str, bool]:
    """Return whether each mod or library in a file can run code."""
    candidates = usable_candidates(path, mod_places(engine).cache)
    needs = Needs(candidates)
    return {each.name: needs.has_code(each) for each in candidates}


def _remove(engine: Engine, name: str) -> None:
    gone, file = remove_dropped(engine, name), mod_places(engine).project_file
    make_edits(file, edits_to_forget(ProjectEditor(file).table(), gone))
