"""The errors that the framework raises, and the phrases that their messages share."""

import difflib
from asyncio import CancelledError
from collections.abc import Iterable, Mapping, Sequence

# A plugin that calls sys.exit, or leaks a cancellation, must not take the game down with it.
PLUGIN_ERRORS = (Exception, SystemExit, CancelledError, BaseExceptionGroup)


class GameFeaturesError(Exception):
    """The base of every error that the framework raises."""

    blamed: Mapping[str, str] = {}
    """The features that are known to have caused it, each with what it did.

    :meta private:
    """


class DataError(GameFeaturesError):
    """A file, URL, tag or setting is malformed, or names something that does not exist."""


class AbsentNameError(DataError):
    """A tag, attribute, id or module belongs to no installed feature."""

    def __init__(self, message: str, name: str = "") -> None:
        super().__init__(message)
        self.name = name


class FeatureError(GameFeaturesError):
    """A feature could not be found, loaded or activated. None of it was left applied."""


def blaming(blamed: Mapping[str, str], message: str = "") -> FeatureError:
    error = FeatureError(message or "\n".join(blamed.values()))
    error.blamed = blamed
    return error


class SpawnError(GameFeaturesError):
    """An actor or component was refused. The world is as it was."""


class FaultError(GameFeaturesError):
    """What a strict engine raises instead of only recording a fault."""


class NotFoundError(GameFeaturesError, KeyError):
    """A component, service or setting that was looked up is not there."""

    def __str__(self) -> str:
        # KeyError would wrap the whole message in quotes.
        return Exception.__str__(self)


def describe(error: BaseException) -> str:
    """Return the cause as it should read after a colon."""
    if isinstance(error, GameFeaturesError):
        return str(error)
    if isinstance(error, SystemExit):
        return f"it called sys.exit({error.code!r})"
    return f"{type(error).__name__}: {error}"


def check_choice(key: str, value: object, choices: Sequence[str]) -> None:
    if value not in choices:
        hint = did_you_mean(str(value), choices)
        raise DataError(f"`{key}` is one of {', '.join(choices)}, not {value!r}.{hint}")


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """Return a sentence, with a space before it, that offers the nearest name; or nothing."""
    if len(name) > 200:  # No slip of the hand, and slow to compare.
        return ""
    spellings = {option.casefold(): option for option in sorted(known)}
    nearest = difflib.get_close_matches(name.casefold(), spellings, n=1)
    return f' Did you mean "{spellings[nearest[0]]}"?' if nearest else ""
