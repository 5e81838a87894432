import pytest
from desk import SIZE, Desk
from kit import PATIENCE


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
