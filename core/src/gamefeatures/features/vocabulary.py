"""What the names in data files mean: references to code, and declared tags."""

import importlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from gamefeatures.basics.errors import PLUGIN_ERRORS, DataError, describe, did_you_mean
from gamefeatures.basics.tags import lineage, tag_key
from gamefeatures.features.catalog import Catalog


@dataclass(frozen=True)
class Builtins:
    """What the core itself declares. It comes from above, since it names every layer's classes."""

    names: Mapping[str, type]
    tags: Iterable[str]
    kinds: Mapping[str, type]


class Names:
    def __init__(self, catalog: Catalog, builtins: Builtins) -> None:
        self._catalog = catalog
        self._builtins = builtins
        self._tags: tuple[int, dict[str, str]] = (-1, {})

    def resolve(self, reference: str) -> object:
        module, colon, path = reference.partition(":")
        if not colon:
            if reference not in self._builtins.names:
                hint = did_you_mean(reference, self._builtins.names)
                raise DataError(
                    f'The core has no "{reference}".{hint} A plugin\'s is written "module:Name".'
                )
            return self._builtins.names[reference]
        found: object = self.import_module(module)
        for name in path.split("."):
            if not hasattr(found, name):
                raise DataError(f'{module} has no "{path}".{did_you_mean(name, dir(found))}')
            found = getattr(found, name)
        return found

    def import_module(self, name: str) -> object:
        self._catalog.bring_forward()
        try:
            return importlib.import_module(name)
        except PLUGIN_ERRORS as error:
            packages = (feature._source.package for feature in self._catalog)
            missing = isinstance(error, ModuleNotFoundError) and error.name == name
            hint = did_you_mean(name, packages) if missing else ""
            raise DataError(f'importing "{name}" failed: {describe(error)}.{hint}') from error

    def tag(self, tag: str) -> str:
        """Return a tag as it was declared. Declaring one declares its parents."""
        declared = self._declared_tags()
        if (key := tag_key(tag)) not in declared:
            raise DataError(
                f'No registered feature declares the tag "{tag}".'
                f"{did_you_mean(tag, declared.values())} Declare it under [tags] in feature.toml."
            )
        return declared[key]

    def _declared_tags(self) -> dict[str, str]:
        revision = self._catalog.revision
        if self._tags[0] != revision:
            groups = [f._manifest.tags for f in reversed(self._catalog.registered())]
            tags = (tag for group in (*groups, self._builtins.tags) for tag in group)
            self._tags = revision, {each.casefold(): each for tag in tags for each in lineage(tag)}
        return self._tags[1]
