"""The yardstick for the journal's cost: `pensrv`, with nothing encoded for the journal or written to it."""

from unittest.mock import patch

from pensrv.cli import main
from pensrv.sessions.diary import Diary

if __name__ == "__main__":
    with patch.object(Diary, "write", lambda *_: ()):
        main()
