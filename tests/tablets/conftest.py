import pytest
from rig import Listener

from pensrv.tablets.service import Tablets
from pensrv.testing import Daemon
from pensrv_clients.settings import load_settings


@pytest.fixture
def reading():
    """Starts a daemon in this process with these settings for tablets. Its `listen` joins a session."""
    daemons, listeners = [], []

    def start(**settings):
        def listen(session="pen"):
            listeners.append(Listener(daemon.url, daemon.token, session))
            return listeners[-1]

        daemon = Daemon(services=[Tablets(load_settings(**settings)).run])
        daemon.listen = listen
        daemons.append(daemon)
        return daemon

    yield start
    for listener in listeners:
        listener.drop()
    for daemon in daemons:
        daemon.stop()
