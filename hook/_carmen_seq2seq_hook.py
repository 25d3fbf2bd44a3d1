"""Activate carmen-seq2seq when, and only when, a program imports Carmen.

A .pth file runs this module at every interpreter start, so it imports nothing but ``sys``.
"""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any


class CarmenFinder:
    """Lets the other finders find ``carmen``, and activates the plugin once it has run."""

    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "ModuleSpec | None":
        if name != "carmen":
            return None
        others = (finder for finder in sys.meta_path if finder is not self and hasattr(finder, "find_spec"))
        spec: Any = next(filter(None, (finder.find_spec(name, path, target) for finder in others)), None)
        if spec is None or not hasattr(spec.loader, "exec_module"):
            return spec
        run = spec.loader.exec_module

        def run_and_activate(module: "ModuleType") -> None:
            run(module)
            # A program may have a module of its own by this name, and one loader may run many modules.
            if module.__name__ == name and hasattr(sys.modules.get("carmen.resolver"), "known_resolvers"):
                __import__("carmen_seq2seq")

        spec.loader.exec_module = run_and_activate
        return spec


sys.meta_path.insert(0, CarmenFinder())
