"""Make ``carmen.get_resolver`` find the resolvers in the entry-point group ``carmen.resolvers``."""

import importlib
import pkgutil
import threading
from collections.abc import Iterable, Mapping
from types import FunctionType, ModuleType
from typing import Any

import carmen.resolver

GROUP = "carmen.resolvers"
DEFAULT_ORDER = ("place", "geocode", "profile")
_OURS = "_get_resolver_with_plugins"
_lock = threading.RLock()


def activate() -> None:
    """Change the body of Carmen's own function, so that references taken earlier change too."""
    function = carmen.resolver.get_resolver
    with _lock:
        if hasattr(carmen.resolver, _OURS):
            return
        original = FunctionType(function.__code__, function.__globals__, argdefs=function.__defaults__)
        setattr(carmen.resolver, _OURS, lambda *args: _get_resolver(original, *args))
        function.__code__ = _forward.__code__


def _forward(order: Any = None, options: Any = None, modules: Any = None) -> Any:
    # This body runs with carmen.resolver's globals.
    return globals()["_get_resolver_with_plugins"](order, options, modules)


def _get_resolver(
    original: FunctionType,
    order: Iterable[str] | None,
    options: Mapping[str, Any] | None,
    modules: Iterable[ModuleType] | None,
) -> Any:
    known, configured = carmen.resolver.known_resolvers, list(options or ())
    names = list(DEFAULT_ORDER if order is None else order)
    with _lock:
        # Carmen does this only while its registry is empty, and with a call that Python 3.12 removed.
        for package in (importlib.import_module("carmen.resolvers"), *(modules or ())):
            for module in pkgutil.iter_modules(package.__path__):
                if module.name not in known or package.__name__ != "carmen.resolvers":
                    importlib.import_module(f"{package.__name__}.{module.name}")
        plugins = _register_plugins([name for name in (*names, *configured) if name not in _built_in()])
    if order is None:
        names += [name for name in configured if name in plugins]
    _refuse_unused(configured, names, plugins)
    chain = original(names, options)
    for _, resolver in chain.resolvers:
        if join := getattr(resolver, "join_chain", None):
            join(chain)
    return chain


def _built_in() -> set[str]:
    known = carmen.resolver.known_resolvers
    return {name for name, resolver in known.items() if resolver.__module__.startswith("carmen.")}


def _register_plugins(wanted: list[str]) -> set[str]:
    """Register the wanted plugins, import no others, and return the names of all."""
    if not wanted:
        return set()
    from importlib.metadata import entry_points

    plugins = entry_points(group=GROUP)
    for name in plugins.names.intersection(wanted):
        carmen.resolver.known_resolvers.setdefault(name, plugins[name].load())
    if "seq2seq" in wanted and "seq2seq" not in plugins.names:  # on the path, but not installed
        from carmen_seq2seq.adapters.resolver import Seq2SeqProfileResolver

        carmen.resolver.known_resolvers.setdefault("seq2seq", Seq2SeqProfileResolver)
    return {"seq2seq", *plugins.names}


def _refuse_unused(configured: list[str], order: list[str], plugins: set[str]) -> None:
    """Carmen ignores options that it cannot use, which would leave a plugin off without a word."""
    for name in configured:
        if name in order or (name in carmen.resolver.known_resolvers and name not in plugins):
            continue
        import difflib

        from carmen_seq2seq.errors import OptionError

        if name in plugins:
            raise OptionError(
                f"options has {name!r} but order does not: add it to order, or drop its options"
            )
        spelling = str(name).lower().replace("carmen", "")
        if meant := difflib.get_close_matches(spelling, plugins, n=1):
            raise OptionError(f"options has {name!r}, which is no resolver: did you mean {meant[0]!r}?")
