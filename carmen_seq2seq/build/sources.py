"""The build's inputs: files in packages, pinned by version and checksum."""

import hashlib
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from carmen_seq2seq.errors import Seq2SeqError

CACHE_VARIABLE = "CARMEN_SEQ2SEQ_SOURCES"


@dataclass(frozen=True)
class Source:
    """Some files of a package. `pattern` is a glob from the package's top, and `sha256` covers its files."""

    client: Literal["pip", "npm", "conda", "apt"]
    package: str
    version: str
    pattern: str
    sha256: str

    def __str__(self) -> str:
        return f"the {self.client} package {self.package} {self.version}"

    def files(self) -> list[Path]:
        """The checked files, sorted. This never downloads: `fetch` does."""
        return _checked(self, self._top())

    def file(self, ending: str = "") -> Path:
        """The one of its `files` whose name ends so."""
        [path] = (path for path in self.files() if path.name.endswith(ending))
        return path

    def fetch(self) -> None:
        """Download the package with its own client, unless it is installed or in the cache."""
        if (top := self._top()).exists():
            return
        top.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=top.parent) as scratch:
            try:
                self._download(Path(scratch)).rename(top)
            except (OSError, subprocess.CalledProcessError) as error:
                cause = getattr(error, "stderr", None) or error
                raise Seq2SeqError(f"could not get {self}. Unpack it into {top}. Cause: {cause}") from error

    def _top(self) -> Path:
        for installed in metadata.distributions(name=self.package) if self.client == "pip" else ():
            if installed.version == self.version:
                return Path(str(installed.locate_file("")))
        return cache_folder() / f"{self.client}-{self.package.replace('/', '-')}-{self.version}"

    def _download(self, scratch: Path) -> Path:
        def run(*command: str | Path) -> None:
            subprocess.run(command, cwd=scratch, check=True, capture_output=True, text=True)

        top, name, version = scratch / "package", self.package, self.version
        if self.client == "pip":
            run(sys.executable, "-m", "pip", "install", "--no-deps", "--target", top, f"{name}=={version}")
        elif self.client == "conda":
            run(
                "micromamba", "create", "-y", "--no-deps", "-c", "conda-forge", "-p", top, f"{name}={version}"
            )
        elif self.client == "npm":
            run("npm", "pack", f"{name}@{version}")
            shutil.unpack_archive(next(scratch.glob("*.tgz")), scratch, filter="data")
        else:
            run("apt-get", "download", f"{name}={version}")
            run("dpkg-deb", "--extract", next(scratch.glob("*.deb")), top)
        return top


def cache_folder() -> Path:
    return Path(os.environ.get(CACHE_VARIABLE) or Path.home() / ".cache/carmen-seq2seq/sources").absolute()


@cache
def _checked(source: Source, top: Path) -> list[Path]:
    paths = sorted(path for path in top.glob(source.pattern) if path.is_file())
    if not paths:
        raise Seq2SeqError(f"{source} is not in {top}: run `python -m carmen_seq2seq.build --fetch-only`")
    digest = hashlib.sha256()
    for path in paths:
        digest.update(path.read_bytes())
    if digest.hexdigest() != source.sha256:
        raise Seq2SeqError(
            f"{source.pattern} of {source} has the checksum {digest.hexdigest()}, not the pinned one: "
            f"remove that package from {top}, and build again"
        )
    return paths
