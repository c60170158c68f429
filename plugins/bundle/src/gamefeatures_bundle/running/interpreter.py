"""Makes the frozen program behave as the Python that libraries and tools expect."""

import faulthandler
import os
import runpy
import site
import sys
from collections.abc import Sequence
from itertools import dropwhile
from pathlib import Path

_PYTHON_FLAGS = ("-B", "-E", "-I", "-P", "-S", "-s", "-u")
_CERTIFICATES = (
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/tls/certs/ca-bundle.crt",
    "/etc/ssl/ca-bundle.pem",
    "/etc/ssl/cert.pem",
)


def behave_as_python(inside: Path) -> None:
    """Undo what freezing changes for this process and its children."""
    sys.dont_write_bytecode = False  # Or a mod's libraries would be compiled at each start.
    site.setquit()
    if os.environ.get("PYTHONFAULTHANDLER") and sys.stderr:
        faulthandler.enable()
    # Without these, a child that is this program sets up its library path afresh.
    for name in [each for each in os.environ if each.startswith("_PYI_")]:
        del os.environ[name]
    # Other programs must not load the bundle's libraries. This process still finds them.
    if sys.platform == "win32":
        import ctypes

        os.add_dll_directory(str(inside))
        ctypes.windll.kernel32.SetDllDirectoryW(None)
        os.environ.setdefault("PATH", str(inside))  # Importing pygame fails without one.
        return
    os.environ.pop("LD_LIBRARY_PATH", None)
    if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
        os.environ["LD_LIBRARY_PATH"] = original
    # The bundled OpenSSL looks where the maker's system has them.
    if found := next(filter(os.path.isfile, _CERTIFICATES), None):
        os.environ.setdefault("SSL_CERT_FILE", found)


def run_as_python(arguments: Sequence[str]) -> None:
    """If the arguments are Python's `-c` or `-m`, do that and exit.

    Whoever starts `sys.executable` means Python. uv does, to learn which wheels suit the game.
    """
    match list(dropwhile(_PYTHON_FLAGS.__contains__, arguments)):
        case ["-c", code, *rest]:
            sys.argv = ["-c", *rest]
            exec(code, {"__name__": "__main__"})
        case ["-m", module, *rest]:
            sys.argv = [module, *rest]
            runpy.run_module(module, run_name="__main__", alter_sys=True)
        case _:
            return
    sys.exit()
