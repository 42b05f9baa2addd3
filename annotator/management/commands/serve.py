import multiprocessing
import os
import signal
import socket
import threading
from argparse import ArgumentParser
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.process import BaseProcess
from typing import Any

from django.conf import settings
from django.db import connection
from django.utils import timezone

from annotator import accounts, jobs, processes
from annotator.errors import RefusedError
from annotator.management.base import IninCommand
from annotator.sample import load_sample
from legaldb.models import Law


class Command(IninCommand):
    help = "Run the web server and a worker until Ctrl-C."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--host", default="127.0.0.1", help="default: loopback only; see ININ_HOSTS")

    def handle(self, host: str, port: int, **options: Any) -> None:
        try:
            listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
        except (OSError, OverflowError) as error:
            raise RefusedError(
                f"Cannot listen on {host} port {port}: {error}. Choose another with --port, or make run PORT=N."
            ) from None
        offered = settings.DATA_DIR / "sample-offered"  # so that a removed sample stays removed
        if not offered.exists():
            if not Law.objects.real().exists():
                load_sample()
            offered.touch()
        password = accounts.first_password()

        stop = threading.Event()
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda *_: stop.set())
        ready = multiprocessing.get_context("spawn").Event()
        web, worker = _start(processes.run_web, listener, ready), _start(processes.run_worker)
        try:
            while web.is_alive() and not stop.is_set() and not ready.wait(0.05):
                pass
            if ready.is_set():
                self._announce(host, listener.getsockname()[1], password)
            day = None
            while web.is_alive() and not stop.is_set():
                if day != (day := timezone.localdate()):  # a version may have come into force overnight
                    jobs.request_refresh()
                    connection.close()
                if not worker.is_alive():
                    self.stderr.write("The worker stopped; starting another.")
                    _kill(worker)
                    worker = _start(processes.run_worker)
                stop.wait(2)
        finally:
            _kill(worker)  # its job is resumed at the next start
            web.terminate()
            web.join(10)
            _kill(web)
        if not stop.is_set():
            raise RefusedError("The web server stopped; see above.")

    def _announce(self, host: str, port: int, password: str | None) -> None:
        self.stdout.write(f"\nInin is running at http://{f'[{host}]' if ':' in host else host}:{port}/")
        if password:
            self.stdout.write(f"  User: {accounts.FIRST_USER}\n  Password: {password}")
        else:
            self.stdout.write("  Lost your password? Run: .venv/bin/python manage.py changepassword NAME")
        self.stdout.write(f"Data is in {settings.DATA_DIR}. Ctrl-C stops it.\n")
        self.stdout.flush()


def _start(target: Callable[..., None], *arguments: object) -> BaseProcess:
    process = multiprocessing.get_context("spawn").Process(target=processes.as_child, args=(target, *arguments))
    process.start()
    return process


def _kill(process: BaseProcess) -> None:
    """With its process group, so that the processes of its pool go at once too."""
    process.kill()
    if process.pid:
        with suppress(ProcessLookupError, PermissionError):  # macOS raises the latter for a group of zombies
            os.killpg(process.pid, signal.SIGKILL)
    process.join()
