"""What Inin's commands share."""

import sys
from argparse import ArgumentTypeError
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import translation
from filelock import FileLock, Timeout
from rich.console import Console
from rich.progress import MofNCompleteColumn, TaskID, TimeElapsedColumn
from rich.progress import Progress as Bars

from annotator.errors import RefusedError
from annotator.json_lines import MAX_BYTES
from annotator.stages import STAGES
from legaldb.bulk import Progress
from legaldb.importing import corpus_lock
from legaldb.values import InputError


class IninCommand(BaseCommand):
    """Works on an empty data folder, and reports what people can mend without a traceback."""

    requires_system_checks = ()

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            with translation.override("en"):
                _migrate()
                return super().execute(*args, **options)
        except (RefusedError, InputError) as error:
            raise CommandError(error) from None
        except BrokenPipeError:
            sys.exit(141)
        except OSError as error:
            raise CommandError(f"{error.filename}: {error.strerror}" if error.filename else error) from None
        except KeyboardInterrupt:
            raise CommandError("Interrupted. Run it again to go on from here.", returncode=130) from None

    @contextmanager
    def corpus_work(self) -> Iterator[Progress]:
        """Waits for any other import or pre-annotation."""
        lock = corpus_lock()
        try:
            lock.acquire(timeout=1)
        except Timeout:
            self.stderr.write("Waiting for another import or pre-annotation to finish…", style_func=str)
            lock.acquire()
        try:
            with self.progress() as progress:
                yield progress
        finally:
            lock.release()

    @contextmanager
    def progress(self) -> Iterator[Progress]:
        """Bars, on a terminal."""
        console = Console(stderr=True)
        columns = (*Bars.get_default_columns()[:2], MofNCompleteColumn(), TimeElapsedColumn())
        with Bars(*columns, console=console, disable=not console.is_terminal) as bars:
            shown: dict[str, TaskID] = {}

            def progress(stage: str, done: int, total: int | None) -> None:
                if stage not in shown:
                    shown[stage] = bars.add_task(str(STAGES.get(stage, stage)), total=total)
                bars.update(shown[stage], completed=done, total=total)

            yield progress

    def report_problems(self, problems: Iterable[object], what: str) -> None:
        listed = list(problems)
        for problem in listed:
            self.stderr.write(str(problem))
        if listed:
            raise CommandError(f"{len(listed):,} {what}; see above.")


def read_bounded(path: Path) -> bytes:
    """Just enough of a file for its reader to see whether it is over the limit."""
    with path.open("rb") as file:
        return file.read(MAX_BYTES + 1)


def write_file(path: Path | None, chunks: Iterable[bytes]) -> None:
    """A failure leaves any earlier file as it was. Without a path, or with "-", writes to standard output."""
    if path is None or str(path) == "-":
        sys.stdout.buffer.writelines(chunks)
        sys.stdout.buffer.flush()
        return
    # A device or a pipe, such as /dev/stdout, must be written to rather than replaced.
    in_place = path.is_symlink() or (path.exists() and not path.is_file())
    partial = path if in_place else path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            file.writelines(chunks)
        if not in_place:
            partial.replace(path)
    finally:
        if not in_place:
            partial.unlink(missing_ok=True)


def output_path(text: str) -> Path:
    """An argument type, so that a wrong path fails before the work rather than after it."""
    path = Path(text)
    if path.is_dir() or not path.parent.is_dir():
        raise ArgumentTypeError(
            f"cannot write {text}: " + ("it is a folder." if path.is_dir() else "its folder does not exist.")
        )
    return path


def _migrate() -> None:
    with FileLock(settings.DATA_DIR / "migrate.lock"):
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
