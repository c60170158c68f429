"""For plugins that install: downloading with the core's limits, and unpacking a wheel whole."""

from gamefeatures.packages.downloads import check_download_url, download
from gamefeatures.packages.wheels import is_unpacked, unpack_wheel

__all__ = ["check_download_url", "download", "is_unpacked", "unpack_wheel"]
