"""Reports as one HTML page that needs no other file. All text that goes in is escaped."""

import base64
import io
from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path

from matplotlib.figure import Figure

from fernsight.storage.files import replacing

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #222; background: #fff; max-width: 62rem;
       margin: 2rem auto; padding: 0 1rem }
h2 { margin-top: 2.5rem }
img { max-width: 100% }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; display: block; overflow-x: auto }
th, td { padding: .25rem .8rem; text-align: right; border-bottom: 1px solid #ddd }
th:first-child, td:first-child { text-align: left }
"""


class Page:
    def __init__(self, title: str) -> None:
        self._parts = [
            '<!doctype html><html lang="en"><meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"<title>{escape(title)}</title><style>{_STYLE}</style><h1>{escape(title)}</h1>",
        ]

    def heading(self, text: str) -> None:
        self._parts.append(f"<h2>{escape(text)}</h2>")

    def text(self, text: str) -> None:
        self._parts.append(f"<p>{escape(text)}</p>")

    def table(self, header: Sequence[object], rows: Iterable[Sequence[object]]) -> None:
        """Cells are shown as `str` gives them."""
        body = "\n".join(_row("td", row) for row in rows)
        self._parts.append(f"<table>{_row('th', header)}\n{body}</table>")

    def figure(self, figure: Figure, description: str) -> None:
        png = io.BytesIO()
        figure.savefig(png, format="png", dpi=110, bbox_inches="tight")
        encoded = base64.b64encode(png.getvalue()).decode()
        self._parts.append(f'<p><img alt="{escape(description)}" src="data:image/png;base64,{encoded}"></p>')

    def save(self, path: Path) -> None:
        with replacing(path) as temporary:
            temporary.write_text("\n".join([*self._parts, "</html>\n"]), encoding="utf-8", errors="replace")


def _row(tag: str, cells: Sequence[object]) -> str:
    return "<tr>" + "".join(f"<{tag}>{escape(str(cell))}</{tag}>" for cell in cells) + "</tr>"
