"""The output folder: it holds an unfinished run, then the checkpoint, and never anything else."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

import orjson

from carmen_seq2seq.errors import InputError, OptionError
from carmen_seq2seq.files.atomic import atomic_folder
from carmen_seq2seq.model.checkpoint import MANIFEST
from carmen_seq2seq.training.settings import TrainingOptions

FORMAT_VERSION = 3
_FREE_TO_CHANGE = ("data", "output", "compile", "cpu", "bf16", "workers", "save_every")


class Workspace:
    def __init__(self, output: Path) -> None:
        self.output = output
        self.folder = output / "unfinished"
        self.state_file = self.folder / "state.pt"
        self._run_file = self.folder / "run.json"

    def require_free(self) -> None:
        """Refuse a folder with other things in it."""
        if self._run_file.is_file() or not self.output.exists():
            return
        if not self.output.is_dir() or any(path.is_file() for path in self.output.rglob("*")):
            raise OptionError(f"{self.output} already exists: name a new or empty folder")

    def claim(self, settings: TrainingOptions, data_fingerprint: int, processes: int) -> None:
        """Begin a run here, or check that the saved one is the same run."""
        options = {name: value for name, value in asdict(settings).items() if name not in _FREE_TO_CHANGE}
        others = {"data": data_fingerprint, "processes": processes, "format_version": FORMAT_VERSION}
        run = orjson.dumps(options | others)
        if self._run_file.is_file() and (saved := self._run_file.read_bytes()) != run:
            if self.state_file.exists():
                with self.reading(self._run_file):
                    was = dict(orjson.loads(saved))
                changed = [
                    name.replace("_", "-") for name, now in orjson.loads(run).items() if was.get(name) != now
                ]
                raise OptionError(
                    f"{self.output} holds an unfinished run that differs in: {', '.join(changed)}. "
                    "Repeat its command to resume it, or name another folder"
                )
            shutil.rmtree(self.folder)
        if not self._run_file.is_file():
            self.folder.mkdir(parents=True, exist_ok=True)
            self._run_file.write_bytes(run)

    @contextmanager
    def reading(self, path: Path) -> Iterator[None]:
        """Turn a failure to read one of the unfinished run's files into an error that says what to do."""
        try:
            yield
        except Exception as error:  # torch, tokenizers and orjson each have their own
            raise InputError(
                f"{path} is damaged, so the run cannot resume: delete {self.folder} to start again"
            ) from error

    @contextmanager
    def finishing(self) -> Iterator[Path]:
        """A place to write the checkpoint. Its files then move up, and the run's state goes."""
        # Without its manifest a folder would load as a plain Hugging Face model, so that moves first.
        with atomic_folder(self.output, self.folder / "checkpoint", first=MANIFEST) as staged:
            yield staged
            for path in staged.iterdir():
                shutil.copymode(self._run_file, path)  # safetensors lets only the owner read its file
        shutil.rmtree(self.folder)
