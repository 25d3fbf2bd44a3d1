"""The steps of the build, in order. Each reads the files of those before it."""

from importlib import import_module

from carmen_seq2seq.resources import data_path

STEPS = {"gazetteer": "gazetteer.step", "names": "names.step", "database": "database"}
"""Each step's module, which has a list of `SOURCES` and a function `build(folder)`."""


def run_step(name: str, fetch_only: bool = False) -> None:
    step = import_module(f"carmen_seq2seq.build.{STEPS[name]}")
    for source in step.SOURCES:
        source.fetch()
        source.files()
    if not fetch_only:
        step.build(data_path(""))
