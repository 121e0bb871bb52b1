"""The README's commands exist as written, and the manual's links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

from fernsight.cli import app

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("line", re.findall(r"^fernsight (.*)$", (ROOT / "README.md").read_text("utf-8"), re.MULTILINE))
def test_a_command_takes_the_arguments_shown(line):
    name, *arguments = shlex.split(line, comments=True)
    context = typer.main.get_command(app).commands[name].make_context(name, arguments)
    assert context.args == []


def test_no_help_page_asks_for_a_switchs_value():
    def pages(command, *words):
        yield CliRunner().invoke(app, [*words, "--help"]).output
        for name, below in getattr(command, "commands", {}).items():
            yield from pages(below, *words, name)

    for page in pages(typer.main.get_command(app)):
        assert "Show this message" in page
        assert "bool" not in page.lower()


def test_links_lead_to_pages_and_headings_that_exist():
    for page in ROOT / "README.md", *(ROOT / "docs").glob("*.md"):
        for file, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / file if file else page
            assert target.exists(), (page.name, file)
            if heading:
                titles = re.findall(r"^#+ (.*)$", target.read_text("utf-8").lower(), re.MULTILINE)
                assert heading in [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles], page.name
