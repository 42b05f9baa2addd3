"""Finds law XML in files, folders and archives, within stated limits."""

import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path, PurePosixPath
from typing import IO

from django.utils.translation import gettext_noop

from legaldb.law_numbers import LAW_ID
from legaldb.values import InputError, Problem

MAX_FILE_BYTES = 64 << 20  # the largest real law is 17 MB
MAX_ARCHIVE_BYTES = 16 << 30  # e-Gov's full zip unpacks to 3.6 GB
MAX_MEMBERS = 200_000

_TAR_SUFFIXES = (".tar", ".tar.gz", ".tgz", ".tar.xz", ".txz", ".tar.bz2", ".tbz2")
_ARCHIVE_SUFFIXES = (".zip", *_TAR_SUFFIXES)
SUFFIXES = (".xml", *_ARCHIVE_SUFFIXES)
_REVISION = re.compile(rf"(?<![0-9A-Z])({LAW_ID})(?![0-9A-Z])(?:_(\d{{8}})(?:_([0-9A-Z]{{15}}))?)?")
# RuntimeError is what zipfile raises for a password or an unknown compression method.
_DAMAGE = (
    OSError,
    EOFError,
    RuntimeError,
    ValueError,
    zipfile.BadZipFile,
    tarfile.TarError,
    zlib.error,
    lzma.LZMAError,
)


@dataclass(frozen=True)
class Revision:
    """What an e-Gov file name says: 322AC0000000149_20250601_504AC0000000068.xml."""

    law_id: str = ""
    enforced_on: date | None = None
    amended_by: str = ""


@dataclass(frozen=True)
class LawFile:
    name: str
    xml: bytes

    @property
    def revision(self) -> Revision:
        found = _REVISION.search(PurePosixPath(self.name).name.upper())
        if not found:
            return Revision()
        try:
            day = date.fromisoformat(found[2] or "")
        except ValueError:
            day = None
        return Revision(found[1], day, found[3] or "")


def law_files(paths: Iterable[Path]) -> Iterator[LawFile | Problem]:
    for path in _on_disk(paths):
        name = _printable(str(path))
        try:
            if not path.exists():
                raise InputError(gettext_noop("no such file or folder"))
            if path.is_dir():
                raise InputError(gettext_noop("the folder holds no XML file or archive"))
            if name.lower().endswith(_ARCHIVE_SUFFIXES):
                yield from _in_archive(path, name)
            else:
                with path.open("rb") as stream:
                    yield _read(name, path.stat().st_size, stream)
        except InputError as error:
            yield Problem.of(name, error)
        except _DAMAGE as error:
            yield _unreadable(name, error)


def count_law_files(paths: Iterable[Path]) -> int | None:
    """How many files there are, or None where only unpacking would tell."""
    total = 0
    for path in _on_disk(paths):
        if path.name.lower().endswith(_TAR_SUFFIXES):
            return None
        total += 1
        if path.suffix.lower() == ".zip":
            with suppress(*_DAMAGE), zipfile.ZipFile(path) as archive:
                total += sum(map(_wanted, archive.namelist())) - 1
    return total


def _on_disk(paths: Iterable[Path]) -> Iterator[Path]:
    for path in paths:
        inside = (child for child in path.rglob("*") if _wanted(child.name) and child.is_file())
        yield from (sorted(inside) if path.is_dir() else []) or [path]


def _wanted(name: str) -> bool:
    """Macs add a `._name.xml` of Finder data beside each file."""
    return name.lower().endswith(SUFFIXES) and not name.rpartition("/")[2].startswith("._")


def _unreadable(name: str, error: Exception) -> Problem:
    return Problem(name, gettext_noop("cannot be read: %(cause)s"), {"cause": str(error)})


def _printable(name: str) -> str:
    return name.encode(errors="replace").decode().replace("\\", "/")


def _in_archive(path: Path, name: str) -> Iterator[LawFile | Problem]:
    empty = True
    for found in (_in_zip if name.lower().endswith(".zip") else _in_tar)(path, name):
        empty = False
        yield found
    if empty:
        raise InputError(gettext_noop("the archive holds no XML file"))


def _in_zip(path: Path, name: str) -> Iterator[LawFile | Problem]:
    with zipfile.ZipFile(path) as archive:
        members = archive.infolist()
        _check_archive(len(members), sum(member.file_size for member in members))
        for member in members:
            if _wanted(member.filename):
                member_name = f"{name}/{_printable(member.filename)}"
                try:
                    with archive.open(member) as stream:
                        found = _read(member_name, member.file_size, stream)
                except _DAMAGE as error:
                    found = _unreadable(member_name, error)
                yield found


def _in_tar(path: Path, name: str) -> Iterator[LawFile | Problem]:
    with tarfile.open(path) as archive:
        unpacked = 0
        for count, member in enumerate(archive, 1):
            unpacked += member.size
            _check_archive(count, unpacked)
            if member.isfile() and _wanted(member.name) and (stream := archive.extractfile(member)):
                yield _read(f"{name}/{_printable(member.name)}", member.size, stream)


def _check_archive(members: int, unpacked: int) -> None:
    if members > MAX_MEMBERS:
        raise InputError(gettext_noop("the archive has more than %(limit)s entries"), limit=f"{MAX_MEMBERS:,}")
    if unpacked > MAX_ARCHIVE_BYTES:
        raise InputError(gettext_noop("the archive unpacks to more than %(limit)s GB"), limit=MAX_ARCHIVE_BYTES >> 30)


def _read(name: str, size: int, stream: IO[bytes]) -> LawFile | Problem:
    if name.lower().endswith(_ARCHIVE_SUFFIXES):
        return Problem(name, gettext_noop("an archive inside an archive is not opened; unpack the outer one first"))
    if size > MAX_FILE_BYTES or len(xml := stream.read(MAX_FILE_BYTES + 1)) > MAX_FILE_BYTES:
        return Problem(
            name,
            gettext_noop("larger than the limit of %(limit)s MB for one law"),
            {"limit": str(MAX_FILE_BYTES >> 20)},
        )
    return LawFile(name, xml)
