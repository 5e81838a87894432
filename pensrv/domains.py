"""The domains that can be chosen by name."""

import logging
from collections.abc import Mapping
from contextlib import suppress
from os import PathLike
from pathlib import Path

from msgspec import Struct

from pensrv_protocol.errors import Refused
from pensrv_protocol.messages import is_name
from pensrv_recognizer.symbols.domain import BLANK, SHIPPED, Domain, load

FOLDER = "domains"  # in the state folder

log = logging.getLogger(__name__)


class Offer(Struct):
    """What a list of domains shows of each."""

    name: str
    labels: list[str]
    loose: list[str]


class Domains:
    """`blank`, the shipped ones, and the state folder's, which win over those. `given` wins over all.

    Each call looks at the files anew, and may have to read one, so a daemon makes it from a thread.
    """

    def __init__(self, state_folder: Path | None = None, given: Mapping[str, Domain] | None = None) -> None:
        self._folders = [SHIPPED, state_folder / FOLDER] if state_folder else [SHIPPED]
        self._given = {"blank": BLANK, **(given or {})}

    def get(self, name: str) -> Domain:
        """The name is only ever compared with those of the files. Raises `Refused`, which tells no path."""
        if name in self._given:
            return self._given[name]
        files = self._files()
        if name not in files:
            known = ", ".join(sorted({*files, *self._given}))
            raise Refused("not_found", f"there is no domain {name!r:.80}; the domains are {known:.1000}")
        return _loaded(name, files[name])

    def offers(self) -> list[Offer]:
        """Those that can be used, in order of name."""
        domains = {}
        for name, path in self._files().items():
            try:
                domains[name] = _loaded(name, path)
            except Refused as why:
                log.warning("%s: %s", path, why)
        return [
            Offer(name, list(domain.vocabulary.labels), sorted(domain.vocabulary.loose))
            for name, domain in sorted((domains | self._given).items())
        ]

    def _files(self) -> dict[str, Path]:
        files: dict[str, Path] = {}
        for folder in self._folders:
            with suppress(OSError):
                files |= {path.stem: path for path in folder.glob("*.npz") if is_name(path.stem) and path.is_file()}
        return files


def by_name_or_path(wanted: str | PathLike[str], state_folder: Path | None) -> tuple[str, Domain]:
    """For whoever may open files, which a client may not. Raises `ValueError` or `OSError`."""
    if isinstance(wanted, str) and is_name(wanted):
        try:
            return wanted, Domains(state_folder).get(wanted)
        except Refused:
            if not Path(wanted).is_file():
                raise
    return Path(wanted).stem[:64], load(Path(wanted))


def _loaded(name: str, path: Path) -> Domain:
    try:
        return load(path)
    except Exception as error:  # a damaged archive fails in many ways, and must not keep a session from opening
        cause = error.strerror if isinstance(error, OSError) else str(error).removeprefix(f"{path}: ")
        raise Refused("not_found", f"the model of domain {name} cannot be used: {cause!s:.300}") from None
