from typing import Any

from annotator.management.base import IninCommand
from annotator.processes import run_worker


class Command(IninCommand):
    help = "Run a Celery worker alone. `serve` starts one by itself."

    def handle(self, **options: Any) -> None:
        run_worker()
