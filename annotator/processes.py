"""The web server and the worker, as `serve` runs them. Django is set up inside each process."""

import os
import socket
import threading
from collections.abc import Callable
from multiprocessing.synchronize import Event
from typing import Any

import django
from django.conf import settings

from legaldb.bulk import leave_with_parent


def as_child(target: Callable[..., None], *arguments: object) -> None:
    os.setpgrp()  # Ctrl-C goes to `serve`, which stops its children in order
    leave_with_parent()
    django.setup()
    target(*arguments)


def run_worker() -> None:
    from annotator import jobs
    from annotator.celery import app

    os.nice(5)  # annotators' requests come first
    jobs.resume_unfinished()
    # Jobs spread themselves over the cores, which a daemonic prefork child may not do.
    app.Worker(
        pool="threads",
        concurrency=2,
        quiet=True,
        loglevel="WARNING",
        without_mingle=True,
        without_gossip=True,
        without_heartbeat=True,
    ).start()


def run_web(listener: socket.socket, ready: Event) -> None:
    from django.core.wsgi import get_wsgi_application
    from django.urls import reverse
    from gunicorn.app.base import BaseApplication

    from annotator.delegation.active_model import ranker

    def warm_up(worker: object) -> None:
        threading.Thread(target=ranker, daemon=True).start()  # after the fork, which OpenMP does not survive
        ready.set()

    options = {
        "bind": f"fd://{listener.detach()}",
        "workers": max(2, settings.ININ_PROCESSES),
        "worker_class": "gthread",
        "threads": 8,
        "preload_app": True,
        "graceful_timeout": 3,
        "loglevel": "warning",
        "control_socket_disable": True,
        "post_worker_init": warm_up,
    }

    class Server(BaseApplication):  # type: ignore[misc]
        def load_config(self) -> None:
            for name, value in options.items():
                self.cfg.set(name, value)

        def load(self) -> Any:
            reverse("home")  # imports every view once, before the fork
            return get_wsgi_application()

    Server().run()
