import pytest
from desk import QUIET, SIZE, Desk
from kit import PATIENCE, program
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="module")
def browser():
    """For one module only, since Playwright's event loop would be in the way of asynchronous tests."""
    chromium = program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def visit(browser):
    """Opens a link in a browser of its own. A script error or a breach of the page's policy fails the test."""
    desks, contexts = [], []

    def visit(link, context=None, **options):
        contexts.append(context or browser.new_context(**{"viewport": SIZE, "has_touch": True} | options))
        contexts[-1].set_default_timeout(1000 * PATIENCE)
        desks.append(Desk(contexts[-1], link))
        return desks[-1]

    yield visit
    for context in contexts:
        context.close()
    assert [problem for desk in desks for problem in desk.problems] == []


@pytest.fixture
def link(pensrv_daemon):
    return f"{pensrv_daemon.url.replace('ws', 'http', 1)}/#board=s&token={pensrv_daemon.token}"


@pytest.fixture
def desk(visit, link):
    return visit(link).settle()
