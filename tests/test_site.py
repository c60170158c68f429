"""The manual builds into a site, whose Python reference describes every public name."""

import importlib
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import griffe
from mkdocstrings import Inventory
from pages import PAGES, ROOT

PARTS = ("commands", "files", "mirror", "modding", "project", "state", "testing", "wheels")
PACKAGES = [path.parent.name for path in sorted(ROOT.glob("plugins/*/src/*/__init__.py"))]
PACKAGES += [path.parent.name for path in sorted(ROOT.glob("shooter_*/src/*/__init__.py"))]


def test_the_site_has_every_page_and_describes_every_public_name(tmp_path):
    shutil.copytree(ROOT / "docs", tmp_path / "docs")
    for name in ("zensical.toml", "docs_extension.py"):
        shutil.copy(ROOT / name, tmp_path)
    command = [sys.executable, "-m", "zensical", "build", "--strict"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    assert done.returncode == 0, re.sub(r"\x1b\[.*?m", "", done.stdout + done.stderr)
    search = json.loads((tmp_path / "site/search.json").read_bytes())
    assert any("AddComponents" in each["title"] for each in search["items"])

    with (tmp_path / "site/objects.inv").open("rb") as file:
        inventory = Inventory.parse_sphinx(file)
    folders = [each for each in sys.path if Path(each).is_dir()]  # On Windows, it has pytest.exe.
    loader = griffe.GriffeLoader(search_paths=folders, allow_inspection=False)
    for package in ("gamefeatures", *PACKAGES):
        loader.load(package)
    found = loader.modules_collection
    exported = [
        f"{module}.{name}"
        for module in ("gamefeatures", *(f"gamefeatures.{part}" for part in PARTS), *PACKAGES)
        for name in getattr(importlib.import_module(module), "__all__", ())
    ]
    # The inventory also has each inherited member, as a link to where its base class shows it.
    shown = [found[name] for name, item in inventory.items() if item.uri.endswith(f"#{name}")]
    problems = {f"{name} is on no page" for name in exported if name not in inventory}
    problems |= {f"{each.canonical_path} has no docstring" for each in shown if not each.docstring}
    problems |= {
        f"{each.canonical_path} has the type {path}, which is on no page"
        for each in shown
        for path in types_of(each)
        if path.partition(".")[0] in found and path not in inventory and found[path].is_class
    }
    assert not problems, "\n".join(sorted(problems))


def types_of(member):
    annotation = member.returns if member.is_function else member.is_attribute and member.annotation
    parts = annotation.iterate(flat=True) if isinstance(annotation, griffe.Expr) else ()
    return [each.canonical_path for each in parts if isinstance(each, griffe.ExprName)]


def test_the_contents_list_every_page():
    docs = ROOT / "docs"
    listed = re.findall(r"\]\((.*?)\)", (docs / "contents.md").read_text(encoding="utf-8"))
    pages = {page.relative_to(docs).as_posix() for page in PAGES if page.is_relative_to(docs)}
    assert sorted(listed) == sorted(pages - {"contents.md"})
