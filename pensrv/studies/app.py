"""The routes of studies."""

from starlette.routing import BaseRoute

from pensrv.journal.base import Journal
from pensrv.server.access import Access
from pensrv_clients.settings import Settings


def study_routes(journal: Journal, access: Access, settings: Settings) -> list[BaseRoute]:
    return []
