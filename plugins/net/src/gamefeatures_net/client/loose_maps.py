"""Finds the user's copy of a server's loose map."""

from collections.abc import Sequence
from pathlib import PureWindowsPath

from gamefeatures import DataError, Engine, normal_name
from gamefeatures.mirror import check_loose_map
from gamefeatures_net import messages as m


def own_copy(engine: Engine, offered: Sequence[str], epoch: m.NewEpoch) -> str:
    """Return one of the paths that the user has offered, or nothing if the map is not loose."""
    name = epoch.setup.map
    if not PureWindowsPath(name).suffix:
        return ""
    problem = DataError(
        f"The server's map is the loose file {name}. Say where your copy is with ?net.maps=PATH."
    )
    for path in offered:
        if normal_name(PureWindowsPath(path).name) == normal_name(name):
            try:
                check_loose_map(engine, path, epoch.map_files)
            except DataError as error:
                problem = error
            else:
                return path
    raise problem
