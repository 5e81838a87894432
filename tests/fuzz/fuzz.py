"""Feeds damaged inputs to the parsers, under a cap on time and memory: `make fuzz ARGS="--cases 20000 inkml"`.

A case depends only on its target and its number. One that fails stays in the folder, as does one that ends the process.
"""

import faulthandler
import logging
import random
import resource
import signal
import sys
import traceback
import warnings
from collections import Counter
from pathlib import Path
from tempfile import mkdtemp

import click
from targets import TARGETS

CASE_SECONDS = 2  # of CPU time
STUCK_SECONDS = 60  # on the clock, for compiled code, which no signal interrupts
MORE_BYTES = 2**30  # than the process has when it is warm


class TooSlow(BaseException):
    """No parser's `except` catches it."""


def _interrupt(*_):
    raise TooSlow


def _cap():
    pages = int(Path("/proc/self/statm").read_text().split()[0])
    resource.setrlimit(resource.RLIMIT_AS, (pages * resource.getpagesize() + MORE_BYTES,) * 2)
    faulthandler.enable()


def outcome_of(check, path, seconds=CASE_SECONDS):
    """A word for it, or the kind of failure and where it was raised; and the error, if any."""
    signal.signal(signal.SIGPROF, _interrupt)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        return "accepted" if check(path) else "refused", None
    except (Exception, TooSlow) as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        return f"{type(error).__name__} at {Path(place.filename).name}:{place.lineno}", error
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def fuzz(name, numbers, folder):
    """Gives whether all went well. Of each kind of failure, the first is shown and kept."""
    target, outcomes = TARGETS[name], Counter()
    for number in numbers:
        path = folder / f"{name}-{number}"
        path.write_bytes(target.case(random.Random(path.name)))
        faulthandler.dump_traceback_later(STUCK_SECONDS, exit=True)
        outcome, error = outcome_of(target.check, path)
        outcomes[outcome] += 1
        if error and outcomes[outcome] == 1:
            click.echo(f"{path}\n{''.join(traceback.format_exception(error, limit=-4))[-2000:]}", err=True)
        else:
            path.unlink()
    click.echo(f"{name}: {', '.join(f'{count} {outcome}' for outcome, count in outcomes.most_common())}")
    return outcomes.keys() <= {"accepted", "refused"}


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(TARGETS)))
@click.option("--cases", default=2000, show_default=True, help="For each target.")
@click.option("--first", default=0, help="The number of the first case.")
@click.option("--folder", type=click.Path(exists=True, path_type=Path), default=lambda: mkdtemp(prefix="pensrv-fuzz-"))
def main(names, cases, first, folder):
    names = names or list(TARGETS)
    logging.disable()
    warnings.simplefilter("error")
    for name in names:  # this also compiles what the cases need
        for number, specimen in enumerate(TARGETS[name].specimens):
            (path := folder / f"{name}-valid-{number}").write_bytes(TARGETS[name].encode(specimen))
            assert TARGETS[name].check(path), f"{path} was refused"
            path.unlink()
    _cap()
    passed = [fuzz(name, range(first, first + cases), folder) for name in names]
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
