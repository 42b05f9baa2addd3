"""The entry point of `manage.py`."""

import os

from django.core.management import execute_from_command_line


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "annotator.settings"
    execute_from_command_line()
