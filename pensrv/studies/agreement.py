"""How far the people in a verification study agree."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from pensrv.studies.data import Data, Sample, Vote
from pensrv.studies.pace import paced

NONE = ""  # no label is empty


@dataclass(slots=True)
class Verdict:
    """The votes on one sample."""

    meant: str
    votes: list[Vote] = field(default_factory=list)

    @property
    def tally(self) -> Counter[str]:
        return Counter(label for vote in self.votes for label in vote.labels or [NONE])

    @property
    def label(self) -> str:
        """What it was meant as; failing that, the one label that most people gave it."""
        if self.meant:
            return self.meant
        (best, most), (_, second) = [*self.tally.most_common(2), (NONE, 0), (NONE, 0)][:2]
        return best if most > second and 2 * most > len(self.votes) else NONE

    @property
    def share(self) -> float:
        """Of the votes that include what it was meant as; failing that, the commonest label."""
        tally = self.tally
        del tally[NONE]
        return (tally[self.meant] if self.meant else max(tally.values(), default=0)) / len(self.votes)


async def verdicts_of(data: Data) -> dict[str, Verdict]:
    """For each sample that has votes."""
    verdicts: dict[str, Verdict] = {}
    async for vote in paced(list(data.votes.values())):
        sample: Sample | None = data.samples.get(vote.sample)
        if sample and sample.version == vote.version:
            verdicts.setdefault(vote.sample, Verdict(sample.label)).votes.append(vote)
    return verdicts


@dataclass
class Agreement:
    """Over some samples."""

    samples: int = 0
    votes: int = 0
    shares: float = 0.0
    tally: Counter[str] = field(default_factory=Counter)

    def add(self, verdict: Verdict) -> None:
        self.samples += 1
        self.votes += len(verdict.votes)
        self.shares += verdict.share
        self.tally.update(verdict.tally)

    @property
    def share(self) -> float:
        return self.shares / self.samples


async def alpha(verdicts: Iterable[Verdict]) -> float | None:
    """Krippendorff's alpha for nominal data, where a vote's value is its whole set of labels.

    It is undefined until some sample has two votes, and those votes are not all alike.
    """
    totals, observed = Counter[frozenset[str]](), 0.0
    async for verdict in paced(verdicts):
        if (count := len(verdict.votes)) > 1:
            values = Counter(frozenset(vote.labels) for vote in verdict.votes)
            observed += _unlike_pairs(values) / (count - 1)
            totals.update(values)
    expected = _unlike_pairs(totals)
    return 1 - (totals.total() - 1) * observed / expected if expected else None


def _unlike_pairs(values: Counter[frozenset[str]]) -> int:
    return values.total() ** 2 - sum(count**2 for count in values.values())
