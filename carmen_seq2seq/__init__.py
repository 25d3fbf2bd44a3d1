"""Geolocate free-text profile locations offline, alone or as a plugin for Carmen.

Importing this package is cheap: the model and the data load when the first text is located.
"""

import importlib
from typing import TYPE_CHECKING, Any

from carmen_seq2seq.adapters.activation import activate

if TYPE_CHECKING:
    from carmen_seq2seq.adapters.resolver import Seq2SeqProfileResolver
    from carmen_seq2seq.errors import Seq2SeqError
    from carmen_seq2seq.geolocator import Geolocator
    from carmen_seq2seq.match import Match
    from carmen_seq2seq.places.database import database_path

__version__ = "0.3.0"
__all__ = ["Geolocator", "Match", "Seq2SeqError", "Seq2SeqProfileResolver", "database_path"]

_MODULES = {
    "Geolocator": "geolocator",
    "Match": "match",
    "Seq2SeqError": "errors",
    "Seq2SeqProfileResolver": "adapters.resolver",
    "database_path": "places.database",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)


activate()
