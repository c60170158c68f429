"""The frozen script. It can import only the standard library until it has found the packages."""

import importlib
import site
import sys
from pathlib import Path

site.addsitedir(str(Path(vars(sys)["_MEIPASS"], "packages")))
importlib.import_module("gamefeatures_bundle.running.program").main()
