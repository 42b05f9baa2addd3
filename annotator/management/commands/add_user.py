from argparse import ArgumentParser
from typing import Any

from django.core.exceptions import ValidationError

from annotator.accounts import add_user
from annotator.errors import RefusedError
from annotator.management.base import IninCommand


class Command(IninCommand):
    help = "Make an account and print its generated password."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--admin", action="store_true", help="may also import laws and gold, and remove the sample")

    def handle(self, name: str, admin: bool, **options: Any) -> None:
        try:
            self.stdout.write(f"User: {name}\nPassword: {add_user(name, admin)}")
        except ValidationError as error:
            raise RefusedError(" ".join(error.messages)) from None
