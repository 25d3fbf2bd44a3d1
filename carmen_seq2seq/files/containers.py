"""The members of zip and tar archives and the sheets of workbooks, read in turn without unpacking."""

import io
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from typing import IO, Any

from carmen_seq2seq.errors import InputError
from carmen_seq2seq.files.compression import ChunkReader
from carmen_seq2seq.files.folders import is_hidden
from carmen_seq2seq.files.limits import MAX_RECORD_BYTES, check_expansion
from carmen_seq2seq.files.source import Source, describe_damage
from carmen_seq2seq.files.workbooks import is_workbook, sheets

MAX_DEPTH = 3
"""How many archives may lie one inside another, as a workbook in a zip in a tar does."""
_CHUNK_BYTES = 1 << 16


def is_container(source: Source) -> bool:
    return source.binary_format in ("zip", "tar")


def stop(fault: str) -> None:
    """For a caller that does not read on after a fault."""
    raise InputError(fault)


def members(source: Source, on_damage: Callable[[str], object]) -> Iterator[Source]:
    """Each file in a container that is not hidden, unopened. It must be read before the next is asked for."""
    if len(source.member) >= MAX_DEPTH:
        raise InputError(f"{source.name}: archives lie inside one another past the limit of {MAX_DEPTH}")
    damage = None
    try:
        for member in _zip_members(source) if source.binary_format == "zip" else _tar_members(source):
            if not any(map(is_hidden, member.member[-1].split("/"))):
                yield member
    except (tarfile.TarError, EOFError) as error:
        damage = describe_damage(source.name, error)
    if damage := source.damage or damage:
        on_damage(damage)


def _zip_members(source: Source) -> Iterator[Source]:
    with source.seekable() as (file, size):
        try:
            archive = zipfile.ZipFile(file)
        except (zipfile.BadZipFile, NotImplementedError, ValueError, OSError) as error:
            raise InputError(f"{source.name}: not a whole zip file ({error})") from None
        check_expansion(source.name, size, sum(entry.file_size for entry in archive.infolist()))
        if is_workbook(archive):
            yield from sheets(source, archive, file, size)
            return
        for entry in archive.infolist():
            if not entry.filename.endswith("/"):
                yield source.inside(entry.filename, _zip_chunks(archive, entry))


def _zip_chunks(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Iterator[bytes]:
    if entry.flag_bits & 1:
        raise zipfile.BadZipFile("it is encrypted, so unpack it with its password first")
    with archive.open(entry) as file:
        yield from _chunks(file)


def _chunks(file: IO[bytes] | None) -> Iterator[bytes]:
    while file and (chunk := file.read(_CHUNK_BYTES)):
        yield chunk


def _tar_members(source: Source) -> Iterator[Source]:
    stream = io.BufferedReader(ChunkReader(source.chunks()))
    # Reading past the zero blocks at an archive's end finds the archives that `cat` has added to it.
    with tarfile.open(fileobj=stream, mode="r|", tarinfo=_CheckedHeader, ignore_zeros=True) as archive:
        while (entry := archive.next()) is not None:
            archive.members.clear()  # type: ignore[attr-defined]  # It would keep every header in memory.
            if entry.issparse():
                raise InputError(f"{source.name}: {entry.name} is stored as a sparse file; unpack it first")
            if entry.isfile():
                yield source.inside(entry.name, _chunks(archive.extractfile(entry)))


class _CheckedHeader(tarfile.TarInfo):
    """Raises on a damaged or missing header, which `tarfile` takes for the archive's end."""

    @classmethod
    def fromtarfile(cls, archive: Any) -> "_CheckedHeader":
        was_at_end, archive.is_at_end = getattr(archive, "is_at_end", False), False
        try:
            return super().fromtarfile(archive)
        except tarfile.EOFHeaderError:  # type: ignore[attr-defined]
            archive.is_at_end = True
            raise
        except (tarfile.EmptyHeaderError, tarfile.TruncatedHeaderError):  # type: ignore[attr-defined]
            if was_at_end:
                raise
            raise EOFError from None
        except (tarfile.HeaderError, ValueError, RecursionError) as error:
            raise tarfile.ReadError(error) from None

    def _proc_member(self, archive: Any) -> Any:
        # This is the method that `tarfile` offers to subclasses. It reads a long name into memory whole.
        if self.size < 0 or (self.size > MAX_RECORD_BYTES and self.type in b"xXgLK"):
            raise tarfile.ReadError("a header gives an impossible size")
        return super()._proc_member(archive)  # type: ignore[misc]
