"""Reads text files of one record a line."""

import io
import json
from collections.abc import Iterator

import orjson
from django.utils.translation import gettext as _

from annotator.errors import RefusedError

MAX_BYTES = 512 << 20


def read_lines(content: bytes) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, with their numbers."""
    if len(content) > MAX_BYTES:
        raise RefusedError(_("The file is larger than the limit of %(limit)s MB.") % {"limit": MAX_BYTES >> 20})
    try:
        text = content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise RefusedError(
            _("Line %(line)s is not UTF-8 or UTF-16 text. Save the file as UTF-8.") % {"line": line}
        ) from None
    lines = (line.strip(" \t\n\u3000\xa0\ufeff") for line in io.StringIO(text, newline=None))
    return ((number, line) for number, line in enumerate(lines, 1) if line)


def read_json_lines(content: bytes) -> Iterator[tuple[int, object]]:
    """Each line's value or, in its place, the RefusedError that says what is wrong with it."""
    for number, line in read_lines(content):
        try:
            yield number, orjson.loads(line)
        except orjson.JSONDecodeError as error:
            yield number, RefusedError(_("Not one JSON object on one line: %(cause)s") % {"cause": error.msg})
