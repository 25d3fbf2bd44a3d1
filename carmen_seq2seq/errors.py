"""The errors meant for users. Each message names the cause and the fix."""

import importlib.util


class Seq2SeqError(Exception):
    """The root of every error that this package raises on purpose."""


class OptionError(Seq2SeqError, ValueError):
    """An option is misspelt or has a value that cannot work."""


class CheckpointError(Seq2SeqError):
    """A model's file is missing, damaged or unsafe to load."""


class InputError(Seq2SeqError):
    """An input file cannot be read as what it should be."""


class MissingExtraError(Seq2SeqError, ImportError):
    """A feature needs packages that are not installed."""


def require_extra(extra: str, *modules: str) -> None:
    """Stop with the install command unless all of an extra's `modules` can be imported."""
    if missing := [module for module in modules if importlib.util.find_spec(module) is None]:
        raise MissingExtraError(
            f"this needs {', '.join(missing)}: install carmen-seq2seq with the '{extra}' extra "
            f'(in a clone: pip install ".[{extra}]")'
        )
