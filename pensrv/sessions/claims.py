"""The symbol corrections of one stroke. They are kept in order, and those of one domain never overlap."""

from collections.abc import Iterable

from msgspec.structs import replace

from pensrv_protocol.messages import Claim

Claims = tuple[Claim, ...]


def claimed(claims: Iterable[Claim], added: Iterable[Claim]) -> Claims:
    """Each that is added takes its points from those before it."""
    kept = list(claims)
    for new in added:
        kept = [*(part for old in kept for part in _outside(old, new)), new]
    return tuple(sorted(kept, key=lambda claim: (claim.domain, claim.first)))


def merged(current: Claims, before: Claims, after: Claims) -> Claims:
    """Make the change from `before` to `after`, and keep what others have claimed since."""
    if current == before:
        return after
    others = [claim for claim in current if not any(_is_part(claim, old) for old in before)]
    return claimed(after, others)


def _is_part(claim: Claim, whole: Claim) -> bool:
    inside = whole.first <= claim.first and claim.last <= whole.last
    return inside and (claim.group, claim.label, claim.domain) == (whole.group, whole.label, whole.domain)


def _outside(old: Claim, new: Claim) -> list[Claim]:
    if old.domain != new.domain or old.last < new.first or new.last < old.first:
        return [old]
    parts = replace(old, last=new.first - 1), replace(old, first=new.last + 1)
    return [part for part in parts if part.first <= part.last]
