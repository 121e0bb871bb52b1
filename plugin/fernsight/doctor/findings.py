from collections.abc import Iterable
from typing import Literal, NamedTuple


class Finding(NamedTuple):
    level: Literal["ok", "note", "FAULT"]
    what: str
    mend: str = ""


def report(findings: Iterable[Finding]) -> bool:
    """Prints the findings as they come. True if none is a fault."""
    healthy = True
    for level, what, mend in findings:
        print(f"{level:6}{what}" + (f"\n      -> {mend}" if mend else ""), flush=True)
        healthy &= level != "FAULT"
    return healthy
