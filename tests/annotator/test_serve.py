"""`serve` as a user runs it: real processes, on a free loopback port."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from http.cookiejar import CookieJar
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

import psutil
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from tests.annotator.actions import SOURCE, TARGET
from tests.laws import ACT, ORDER, ROOT, law_xml


def eventually(check):
    deadline = time.monotonic() + 120
    while not (result := check()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return result


def running(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


@contextmanager
def serving(folder):
    """Yields what `serve` printed, then presses Ctrl-C and checks that nothing is left."""
    log = folder / "serve.log"
    with log.open("w") as output:
        server = psutil.Popen(
            [sys.executable, ROOT / "manage.py", "serve", "--port", "0"],
            env=os.environ | {"ININ_DATA_DIR": str(folder / "site"), "DATABASE_URL": "", "ININ_PROCESSES": "1"},
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    family = [server]
    try:
        eventually(lambda: "Ctrl-C" in log.read_text() or server.poll() is not None)
        assert "Inin is running" in log.read_text()
        yield log.read_text()
        family += server.children(recursive=True)
        os.killpg(server.pid, signal.SIGINT)
        assert server.wait(60) == 0
        eventually(lambda: not any(map(running, family)))
        assert not re.search("Traceback|ERROR|leaked", log.read_text())
    finally:
        for process in filter(running, family):
            process.kill()


class Visitor:
    def __init__(self, printed, password):
        self.address = re.search(r"http://127\.0\.0\.1:\d+", printed)[0]
        self.cookies = CookieJar()
        self.opener = build_opener(ProxyHandler({}), HTTPCookieProcessor(self.cookies))
        self.opener.open(f"{self.address}/login/").close()
        self.post("/login/", {"username": "admin", "password": password})

    def post(self, path, fields):
        token = next(cookie.value for cookie in self.cookies if cookie.name == "csrftoken")
        headers = {"Content-Type": MULTIPART_CONTENT, "X-CSRFToken": token}
        self.opener.open(Request(self.address + path, encode_multipart(BOUNDARY, fields), headers)).close()

    def results(self, path):
        with self.opener.open(f"{self.address}/api/{path}") as response:
            return json.load(response)["results"]


def test_from_an_empty_folder_to_suggestions_and_a_second_start(tmp_path):
    with serving(tmp_path) as printed:
        password = re.search(r"User: admin\s+Password: (\S+)", printed)[1]
        admin = Visitor(printed, password)
        assert len(admin.results("tasks/?sample=true")) >= 30
        admin.post(
            "/import/", {"files": [SimpleUploadedFile(f"{id_}.xml", law_xml(id_).encode()) for id_ in (ACT, ORDER)]}
        )
        (task,) = eventually(lambda: admin.results(f"tasks/?source={SOURCE.replace('#', '%23')}"))
        assert task["suggestion"]["answer"]["targets"] == [TARGET]
        admin.post("/sample/remove/", {})
    with serving(tmp_path) as printed:
        assert password not in printed
        assert [law["id"] for law in Visitor(printed, password).results("laws/")] == [ACT, ORDER]
