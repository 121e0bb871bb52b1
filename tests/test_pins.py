import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
PINS = [Requirement(line) for line in (ROOT / "constraints.txt").read_text("utf-8").splitlines()[1:]]


@pytest.mark.parametrize("system", ["linux x86_64", "win32 AMD64", "darwin arm64", "darwin x86_64"])
def test_each_system_has_one_exact_version_of_all_that_is_installed_within_its_range(system):
    markers = dict(zip(("sys_platform", "platform_machine"), system.split(), strict=True))
    applying = [pin for pin in PINS if not pin.marker or pin.marker.evaluate(markers)]
    assert not any(pin.url for pin in applying)
    for needed in map(Requirement, PROJECT["dependencies"] + PROJECT["optional-dependencies"]["test"]):
        ((exact,),) = (pin.specifier for pin in applying if pin.name == needed.name)
        assert exact.operator == "=="
        assert needed.specifier.contains(exact.version, prereleases=True)
