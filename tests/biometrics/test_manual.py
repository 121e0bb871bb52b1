import re
from pathlib import Path


def test_the_example(capsys):
    page = (Path(__file__).parents[2] / "docs" / "biometrics.md").read_text("utf-8")
    code, printed = re.findall(r"^```(?:python|text)\n(.*?)^```", page, re.DOTALL | re.MULTILINE)
    exec(code, {})
    assert capsys.readouterr().out == printed
