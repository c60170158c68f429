"""Distributions as a wheel or an install holds them."""

import zipfile
from pathlib import Path

LOUD = "import kit; kit.log.append(__name__)"


def distribution(
    name, feature=None, package=None, manifest="", version="2.5", metadata="", tag="py3-none-any"
):
    package, info = package or name, f"{name}-{version}.dist-info"
    files = {
        f"{package.partition('.')[0]}/__init__.py": LOUD,
        f"{package.replace('.', '/')}/__init__.py": LOUD,
        f"{package.replace('.', '/')}/feature.toml": manifest,
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{metadata}",
        f"{info}/entry_points.txt": f"[gamefeatures.features]\n{feature or name} = {package}\n",
        f"{info}/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n",
        f"{info}/RECORD": "",
    }
    return {path: text for path, text in files.items() if text is not None}


def zipped(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in files.items():
            if text is not None:
                archive.writestr(name, text)
    return Path(path).absolute()
