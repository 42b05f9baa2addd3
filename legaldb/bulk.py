"""Work in quantity: rows written without model instances, and jobs spread over the cores."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from itertools import chain, islice
from typing import Any, TypeVar

import django
from django.conf import settings
from django.db import connection
from django.db.models import Model

T = TypeVar("T")
R = TypeVar("R")
# Told a stage's name, how much of it is done and, where known, how much there is.
Progress = Callable[[str, int, int | None], None]

_WORTH_A_POOL = 6  # jobs; with fewer, starting the processes costs more than it saves


def no_progress(stage: str, done: int, total: int | None) -> None:
    pass


def insert_rows(model: type[Model], fields: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    quote = connection.ops.quote_name
    table = f"{quote(model._meta.db_table)} ({', '.join(map(quote, fields))})"
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with cursor.copy(f"COPY {table} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        else:
            values: list[Sequence[Any]] = list(rows)
            cursor.executemany(f"INSERT INTO {table} VALUES ({', '.join(['%s'] * len(fields))})", values)


def batches(items: Iterable[T], limit: int, weight: Callable[[T], int] = lambda item: 1) -> Iterator[list[T]]:
    batch: list[T] = []
    total = 0
    for item in items:
        batch.append(item)
        total += weight(item)
        if total >= limit:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def in_parallel(work: Callable[[T], R], jobs: Iterable[T]) -> Iterator[R]:
    """Like `map`, on every core, reading only a few jobs ahead."""
    jobs = iter(jobs)
    first = list(islice(jobs, _WORTH_A_POOL))
    workers = settings.ININ_PROCESSES
    # Other processes cannot see what an open transaction has written.
    if len(first) < _WORTH_A_POOL or workers < 2 or connection.in_atomic_block:
        yield from map(work, chain(first, jobs))
        return
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker)
    try:
        running: deque[Future[R]] = deque()
        for job in chain(first, jobs):
            running.append(pool.submit(work, job))
            if len(running) > 4 * workers:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C means
    leave_with_parent()
    os.nice(5)  # annotators' requests come first
    os.environ["OMP_NUM_THREADS"] = "1"  # each process has one core
    django.setup()


def leave_with_parent() -> None:
    """End this child process if its parent is killed."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
