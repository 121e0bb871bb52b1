"""Trust over time, as a picture and as a line of text."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from fernsight.errors import InputError
from fernsight.identity.offline.timeline import stretches
from fernsight.storage.files import refuse_to_replace, replacing
from fernsight_biometrics import Event

STATE_COLOURS = {"verified": "#009e73", "uncertain": "#e69f00", "rejected": "#cc0033", "absent": "#999999"}
_MARK = "Fernsight: trust over time"
_BARS = "\u2581\u2582\u2583\u2584\u2585\u2586\u2587\u2588"


def trust_bars(events: Sequence[Event], width: int) -> list[tuple[str, str]]:
    """At most `width` characters with their colours. Each shows its lowest trust, so no dip is hidden."""
    bars = []
    for group in np.array_split(np.arange(len(events)), min(width, len(events))):
        lowest = min((events[index] for index in group), key=lambda event: event.trust)
        bars.append((_BARS[round(lowest.trust * (len(_BARS) - 1))], STATE_COLOURS[lowest.state]))
    return bars


def draw_trust(
    path: Path, events: Sequence[Event], span: tuple[float, float], title: str, names: Mapping[str | None, str]
) -> None:
    """`span`: the first and last sample's times. `names` are written where those users were verified."""
    from matplotlib.figure import Figure
    from matplotlib.patches import Patch

    if path.suffix.lower() != ".png":
        raise InputError(f"the plot is a PNG; {path} must end in .png")
    refuse_to_replace(path, _MARK)
    figure = Figure(figsize=(10, 3.6), dpi=120, layout="constrained")
    axes = figure.subplots()
    for stretch in stretches(events, *span):
        axes.axvspan(stretch.start, stretch.end, color=STATE_COLOURS[stretch.last.state], alpha=0.3, linewidth=0)
        if stretch.last.state == "verified" and stretch.last.user in names:
            middle = (stretch.start + stretch.end) / 2
            axes.text(middle, 0.03, names[stretch.last.user][:30], rotation=90, ha="center", parse_math=False)
    seconds = [event.timestamp - span[0] for event in events]
    axes.step(seconds, [event.trust for event in events], where="post", color="black")
    axes.set(xlabel="seconds into the recording", ylabel="trust", xlim=(0, span[1] - span[0]), ylim=(-0.03, 1.03))
    axes.set_title(title, loc="left", parse_math=False)
    axes.spines[["top", "right"]].set_visible(False)
    keys = [Patch(color=colour, alpha=0.3, label=state) for state, colour in STATE_COLOURS.items()]
    figure.legend(handles=keys, loc="outside lower center", ncols=len(keys), frameon=False)
    with replacing(path) as temporary:
        figure.savefig(temporary, metadata={"Title": _MARK})
