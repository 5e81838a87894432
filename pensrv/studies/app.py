"""The routes of studies."""

import logging

from starlette.routing import BaseRoute

from pensrv.journal.base import Journal
from pensrv.server.access import Access
from pensrv.studies.office import Office
from pensrv.studies.pages import accounts, designs, files, operator, participants, results
from pensrv.studies.pages.site import Site

log = logging.getLogger(__name__)


def study_routes(journal: Journal, access: Access) -> list[BaseRoute]:
    site = Site(Office(journal), access)
    log.info("Studies are at /studies, and `pensrv studies invite` prints a link that makes an account")
    parts = (accounts, designs, results, files, participants, operator)
    return [route for part in parts for route in part.pages.routes(site)]
