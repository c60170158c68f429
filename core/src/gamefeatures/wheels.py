"""For plugins that install: downloading with the core's limits, and unpacking a wheel whole."""

from gamefeatures.kernel.base.files import move
from gamefeatures.packages.downloads import check_transport, download
from gamefeatures.packages.wheels import is_whole, local_wheel

__all__ = ["check_transport", "download", "is_whole", "local_wheel", "move"]
