"""What the names in data files mean: references to code, and declared tags and attributes."""

import importlib
import traceback
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass

from gamefeatures.kernel.base.errors import (
    PLUGIN_ERRORS,
    AbsentNameError,
    DataError,
    describe,
    did_you_mean,
)
from gamefeatures.kernel.base.names import Spellings, spelling_in
from gamefeatures.kernel.data.tags import check_tag, lineage, tag_key
from gamefeatures.kernel.discovery.catalog import Catalog
from gamefeatures.kernel.discovery.importer import import_turn

_MOST_REDIRECTS = 100


@dataclass(frozen=True)
class Builtins:
    """What the layers above the kernel declare. Their classes are imported on first use."""

    names: Collection[str]
    """The classes that a data file names without a module."""
    tags: Iterable[str]
    kinds: Mapping[str, str]
    """The name of the class of each kind of data file."""
    find: Callable[[str], type | None]
    """Returns one of those classes, or another that a captured state may name."""


class _Declarations:
    """What all registered features declare, keyed in lower case."""

    def __init__(self, catalog: Catalog, core_tags: Iterable[str]) -> None:
        self.revision = catalog.revision
        features = catalog.registered()[::-1]
        tags = [*(tag for each in features for tag in each.manifest.tags), *core_tags]
        self.tags = {level.casefold(): level for tag in tags for level in lineage(tag)}
        self.attributes = {a.casefold(): a for each in features for a in each.manifest.attributes}
        self.tag_keys, self.attribute_keys = Spellings(self.tags), Spellings(self.attributes)
        self._redirects: dict[str, dict[str, str]] = {}
        for feature in (each for each in features if each.while_open or not each.source.mod):
            for old, new in feature.manifest.redirects.items():
                self._redirects.setdefault(old.casefold(), {})[feature.name] = new

    def redirect(self, tag: str) -> str | None:
        """Return a tag's next name. Its parent's redirect moves it too, unless it is declared."""
        for level in lineage(tag):
            if targets := self._redirects.get(level.casefold()):
                if len({new.casefold() for new in targets.values()}) > 1:
                    claims = " and ".join(f'{by} to "{new}"' for by, new in sorted(targets.items()))
                    raise DataError(f'The tag "{level}" is redirected twice: by {claims}.')
                return next(iter(targets.values())) + tag[len(level) :]
            if tag.casefold() in self.tags:
                break
        return None


def _line_of(error: BaseException, module: str) -> str:
    """Return, in brackets, the last line that ran in the module's own package; or nothing."""
    lines = [
        f" ({frame.f_code.co_filename}:{number})"
        for frame, number in traceback.walk_tb(error.__traceback__)
        if str(frame.f_globals.get("__name__")).partition(".")[0] == module.partition(".")[0]
    ]
    # A syntax error names its own line.
    return lines[-1] if lines and not isinstance(error, SyntaxError) else ""


class NameResolver:
    """Resolves references to code, and checks tags and attributes against those declared."""

    def __init__(self, catalog: Catalog, builtins: Builtins) -> None:
        self._catalog = catalog
        self.builtins = builtins
        self._declared: _Declarations | None = None

    def resolve(self, reference: str) -> object:
        module, colon, path = reference.partition(":")
        if not colon:
            reference = spelling_in(self.builtins.names, reference)
            if reference not in self.builtins.names:
                hint = did_you_mean(reference, self.builtins.names)
                raise DataError(
                    f'The core has no "{reference}".{hint} A plugin\'s is written "module:Name".'
                )
            return self.builtins.find(reference)
        found: object = self.import_module(module, reference)
        for name in path.split("."):
            if not hasattr(found, name):
                raise DataError(f'{module} has no "{path}".{did_you_mean(name, dir(found))}')
            found = getattr(found, name)
        return found

    def class_of_a_feature(self, reference: str) -> type | None:
        """Resolve a reference only if both it and the class lie in the core or in a feature."""

        def is_ours(module: str) -> bool:
            known = (e == "gamefeatures" or self._catalog.has_package(e) for e in lineage(module))
            return "__" not in module and any(known)

        module, colon, path = reference.partition(":")
        if colon and ("__" in path or not is_ours(module)):
            return None
        found = self.resolve(reference)
        return found if isinstance(found, type) and is_ours(found.__module__) else None

    def import_module(self, name: str, reference: str = "") -> object:
        try:
            with import_turn():
                self._catalog.activate_imports()
                return importlib.import_module(name)
        except PLUGIN_ERRORS as error:
            packages = (feature.source.package for feature in self._catalog)
            missing = isinstance(error, ModuleNotFoundError) and error.name == name
            hint = did_you_mean(name, packages) if missing else ""
            message = f'importing "{name}" failed: {describe(error)}{_line_of(error, name)}.{hint}'
            if isinstance(error, ModuleNotFoundError) and error.name == name.partition(".")[0]:
                raise AbsentNameError(message, reference) from error
            raise DataError(message) from error

    def tag(self, tag: str) -> str:
        """Return a tag as it was declared, after redirects. Declaring one declares its parents."""
        declared = self.declarations()
        trail = [check_tag(tag)]
        while new := declared.redirect(trail[-1]):
            if len(trail) > _MOST_REDIRECTS:
                raise DataError(
                    f"The redirects of {' -> '.join(trail[:4])} never end, "
                    f"or not within the limit of {_MOST_REDIRECTS}."
                )
            trail.append(new)
        if (key := declared.tag_keys.of(tag_key(trail[-1]))) not in declared.tags:
            via = f', to which "{tag}" redirects' if len(trail) > 1 else ""
            raise AbsentNameError(
                f'No registered feature declares the tag "{trail[-1]}"{via}.'
                f"{did_you_mean(trail[-1], declared.tags.values())} "
                "Declare it under [tags] in feature.toml.",
                tag,
            )
        return declared.tags[key]

    def attribute(self, name: str) -> str:
        declared = self.declarations()
        if (key := declared.attribute_keys.of(name.casefold())) not in declared.attributes:
            raise AbsentNameError(
                f'No registered feature declares the attribute "{name}".'
                f"{did_you_mean(name, declared.attributes.values())} "
                "Declare it under [attributes] in feature.toml.",
                name,
            )
        return declared.attributes[key]

    def declarations(self) -> _Declarations:
        if self._declared is None or self._declared.revision != self._catalog.revision:
            self._declared = _Declarations(self._catalog, self.builtins.tags)
        return self._declared
