"""Repeats on a client the reloads that its server has made."""

from gamefeatures.experiences.setup import Setup, check_problems, files_problem
from gamefeatures.game.game import Game, session_of
from gamefeatures.kernel.discovery.data_files import DataFiles


def repeat_reloads(game: Game, setup: Setup) -> None:
    """On a client: reload the features that the server has reloaded, as its `setup` shows.

    This machine's files must already be like the server's. If they differ, nothing is reloaded, and
    a FeatureError names them.
    """
    catalog, behind, problems = session_of(game).features.catalog, [], []
    for wanted in setup.features:
        own = catalog.find(wanted.name)
        if own and own.while_registered and not wanted.cosmetic and (theirs := dict(wanted.files)):
            upgraded = own.version != wanted.version == own.installed_version()
            if upgraded or own.data_files.differences(theirs, own.code):
                on_disk = DataFiles(own.files, own.name)
                if differences := on_disk.differences(theirs, on_disk.code()):
                    problems.append(files_problem(own, differences))
                behind.append((own, theirs, wanted.version))
    check_problems(problems)
    for own, theirs, version in behind:
        # Asked again, since a reload takes dependents along.
        changed = own.data_files.differences(theirs, own.code)
        if changed or own.version != version:
            game.engine.features.reload(own.name, changed if own.version == version else None)
