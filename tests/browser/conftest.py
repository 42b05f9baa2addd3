import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from annotator.kinds import kinds
from legaldb.bulk import no_progress
from legaldb.importing import import_laws
from tests.browser.desk import PASSWORD, Desk
from tests.laws import ACT, law_xml, write_family, write_law

PATIENCE_MS = 20_000  # only a failing test waits this long


@pytest.fixture(scope="package")
def browser():
    names = (os.environ.get("ININ_CHROMIUM") or "chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("No Chromium: put it on PATH or set ININ_CHROMIUM")
    expect.set_options(timeout=PATIENCE_MS)
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        # Playwright runs an event loop in this thread, which Django would take for async code.
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        yield playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])


@pytest.fixture
def rewording():
    """Replacements in the act's XML, for a test to parametrize."""
    return {}


@pytest.fixture
def site(live_server, transactional_db, tmp_path, rewording, django_user_model):
    files, xml = write_family(tmp_path / "laws"), law_xml(ACT)
    for old, new in rewording.items():
        assert old in xml
        xml = xml.replace(old, new)
    write_law(tmp_path / "laws", ACT, xml)
    import_laws(files)
    kinds()["delegation"].suggest(no_progress, None)
    django_user_model.objects.create_user("editor", password=PASSWORD, is_staff=True)
    return live_server.url


@pytest.fixture
def visitor(browser, site):
    """A browser that has not signed in. Any script error or refusal by the content policy fails the test."""
    context = browser.new_context(base_url=site, viewport={"width": 1366, "height": 768}, locale="en-GB")
    context.set_default_timeout(PATIENCE_MS)
    desk = Desk(context.new_page())
    yield desk
    context.close()
    assert desk.errors == []


@pytest.fixture
def desk(visitor, site, client, django_user_model):
    client.force_login(django_user_model.objects.get())
    visitor.page.context.add_cookies([{"name": "sessionid", "value": client.cookies["sessionid"].value, "url": site}])
    return visitor
