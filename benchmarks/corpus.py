"""Times the main job on a whole corpus, through the real commands and the real server.

    python -m benchmarks.corpus CORPUS_FOLDER [--data FOLDER] [--only STEP...]

Without --data it works in a temporary folder. It makes decisions, so never point it at a site in use.
"""

import argparse
import json
import os
import random
import re
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import quote, urlencode
from uuid import uuid4

import psutil

MANAGE = [sys.executable, str(Path(__file__).parent.parent / "manage.py")]
STEPS = ("import", "suggest", "dense", "suggest-dense", "again", "server")
QUERIES = (
    "介護保険法施行令11条の9第1項",
    "民法709条",
    "登録の更新",
    "届出",
    "帳簿 保存 五年",
    "電子情報処理組織",
    "建築基準法施行規則 確認申請書",
    "税",
)


def command(name: str, *arguments: str) -> None:
    """Memory is the peak of all its processes together, with shared pages counted once."""
    started, peak = time.perf_counter(), 0
    process = psutil.Popen([*MANAGE, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while True:
        with suppress(psutil.TimeoutExpired):
            if process.wait(0.5):
                sys.exit(f"{' '.join(arguments)} failed")
            break
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_full_info().pss for each in (process, *process.children(recursive=True))))
    print(f"{name:34}{time.perf_counter() - started:8.1f} s{peak / 1e9:8.2f} GB", flush=True)


class Browser:
    """Enough of one to sign in and time requests."""

    def __init__(self, port: int) -> None:
        self.port = port
        self.cookies: dict[str, str] = {}
        self.times: dict[str, list[float]] = defaultdict(list)

    def request(self, name: str, path: str, form: dict[str, object] | None = None, body: object = None) -> str:
        headers = {
            "Cookie": "; ".join(map("=".join, self.cookies.items())),
            "X-CSRFToken": self.cookies.get("csrftoken", ""),
        }
        content = None
        if form is not None:
            content, headers["Content-Type"], headers["HX-Request"] = (
                urlencode(form),
                "application/x-www-form-urlencoded",
                "true",
            )
        elif body is not None:
            content, headers["Content-Type"] = json.dumps(body), "application/json"
        started = time.perf_counter()
        connection = HTTPConnection("127.0.0.1", self.port, timeout=300)
        connection.request("GET" if content is None else "POST", path, content, headers)
        response = connection.getresponse()
        answer = response.read()
        self.times[name].append(time.perf_counter() - started)
        connection.close()
        if response.status >= 400:
            sys.exit(f"{path}: {response.status} {answer[:300]!r}")
        self.cookies |= dict(re.findall(r"(csrftoken|sessionid)=(\w+)", str(response.getheader("Set-Cookie"))))
        return answer.decode(errors="replace")

    def annotate(self, name: str, query: str, count: int) -> None:
        """Accepts whatever is suggested, as Enter does."""
        page = self.request("open the screen", f"/annotate/?{query}")
        for _ in range(count):
            shown = dict(re.findall(r'data-(task|shown|latest)="(\d*)"', page))
            page = self.request(name, f"/annotate/decide/?{query}", {**shown, "request_id": uuid4()})


@contextmanager
def server() -> Iterator[Browser]:
    name = f"benchmark{uuid4().hex[:6]}"
    password = subprocess.run([*MANAGE, "add_user", name], capture_output=True, text=True, check=True).stdout.split()[
        -1
    ]
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    started = time.perf_counter()
    with subprocess.Popen(
        [*MANAGE, "serve", "--port", str(port)], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as process:
        try:
            next(line for line in process.stdout or () if "http://" in line)
            print(f"{'start the server':34}{time.perf_counter() - started:8.1f} s")
            browser = Browser(port)
            browser.request("", "/login/")
            browser.request("", "/login/", {"username": name, "password": password})
            for _ in range(30):  # until the worker has done its check at start-up
                if psutil.cpu_percent(1) < 30:
                    break
            yield browser
        finally:
            process.terminate()


def time_server() -> None:
    chance = random.Random(0)
    with server() as browser:
        tasks = [
            task
            for title in (
                "金融商品取引法",
                "会社法",
                "介護保険法",
                "建築基準法",
                "電波法",
                "森林法",
                "旅券法",
                "水道法",
            )
            for law in json.loads(browser.request("API: laws", f"/api/laws/?limit=1000&q={quote(title)}"))["results"]
            if law["title"] == title
            for task in chance.sample(
                json.loads(browser.request("API: 100 tasks", f"/api/tasks/?law={law['id']}&state=open"))["results"], 5
            )
        ]
        browser.annotate("save and next, queue", "queue=main", 300)
        browser.annotate("save and next, largest act", f"law={tasks[0]['source'][:15]}", 300)
        for task in tasks:
            law_id = task["source"][:15]
            browser.request("home page", "/")
            browser.request("law page", f"/laws/{law_id}/?at={task['source'][16:]}")
            browser.request(
                "search, on the screen", f"/delegation/{task['id']}/search/?q={quote(chance.choice(QUERIES))}"
            )
            browser.request("API: search", f"/api/search/?q={quote(chance.choice(QUERIES))}")
            text = json.loads(browser.request("API: provision", f"/api/provisions/?address={quote(task['source'])}"))[
                "text"
            ]
            span = {
                "source": task["source"],
                "start": task["start"],
                "end": task["end"] + 1,
                "quote": text[task["start"] : task["end"] + 1],
            }
            browser.request("hand-marked keyword", "/delegation/keywords/", span)
            browser.request("undo", "/annotate/undo/", {})
            leased = json.loads(browser.request("API: next task", "/api/tasks/next/", body={}))
            browser.request("API: decision", "/api/decisions/", body={"task": leased["id"], "latest": leased["latest"]})
        print(f"{'':34}{'median':>10}{'95%':>10}{'n':>6}")
        for name, times in browser.times.items():
            if name:
                median, slow = statistics.median(times), sorted(times)[int(0.95 * len(times))]
                print(f"{name:34}{1000 * median:7.1f} ms{1000 * slow:7.1f} ms{len(times):6}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", help="a folder or archive of e-Gov XML")
    parser.add_argument("--data", help="keep the site in this folder")
    parser.add_argument("--only", nargs="+", choices=STEPS, default=STEPS)
    options = parser.parse_args()
    commands = {
        "import": ("import, citations, search index", "import_laws", options.corpus),
        "suggest": ("pre-annotate everything", "suggest_delegations"),
        "dense": ("train and index the dense stage", "train_dense"),
        "suggest-dense": ("pre-annotate again, with dense", "suggest_delegations"),
        "again": ("import again, unchanged", "import_laws", options.corpus),
    }
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["ININ_DATA_DIR"] = options.data or scratch
        for step in options.only:
            time_server() if step == "server" else command(*commands[step])


if __name__ == "__main__":
    main()
