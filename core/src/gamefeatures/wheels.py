"""For plugins that install: downloading with the core's limits, and unpacking a wheel whole."""

from gamefeatures.kernel.base.files import draft_in, move
from gamefeatures.packages.downloads import check_transport, download
from gamefeatures.packages.wheels import is_whole, local_wheel

__all__ = ["check_transport", "download", "draft_in", "is_whole", "local_wheel", "move"]
