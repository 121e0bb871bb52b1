"""The manual's firewall rule, between two network namespaces that are made here and lead nowhere else."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

SERVER = """
import socket, subprocess, sys

def run(*command):
    subprocess.run(command, check=True)

def reached(*prefix):
    client = "import socket; socket.create_connection(('192.0.2.1', 50020), timeout=1)"
    return subprocess.run([*prefix, sys.executable, "-c", client], stderr=subprocess.DEVNULL).returncode == 0

with subprocess.Popen(["unshare", "-n", "sh", "-c", "echo; cat"], stdin=-1, stdout=-1) as other:
    other.stdout.readline()
    outside = ["nsenter", "-n", "-t", str(other.pid)]
    run("ip", "link", "set", "lo", "up")
    run("ip", "link", "add", "here", "type", "veth", "peer", "name", "there", "netns", str(other.pid))
    for prefix, link, address in (([], "here", "192.0.2.1/24"), (outside, "there", "192.0.2.2/24")):
        run(*prefix, "ip", "address", "add", address, "dev", link)
        run(*prefix, "ip", "link", "set", link, "up")
    with socket.create_server(("", 50020)):
        before = any(reached(*outside) for _ in range(10))
        run("nft", "-f", sys.argv[1])
        print(before, reached(*outside), reached())
"""


def test_it_keeps_other_machines_out_and_lets_this_one_in(tmp_path):
    probe = ["unshare", "-rn", "sh", "-c", "nft list ruleset && ip link add type veth && command -v nsenter"]
    if shutil.which("unshare") is None or subprocess.run(probe, capture_output=True).returncode:
        pytest.skip("needs network namespaces, ip and nft")
    page = (Path(__file__).parents[3] / "docs" / "security.md").read_text("utf-8")
    (tmp_path / "rule").write_text(re.search(r"```nft\n(.*?)```", page, re.DOTALL)[1])
    command = ["unshare", "-rn", sys.executable, "-c", SERVER, tmp_path / "rule"]
    assert subprocess.check_output(command, text=True, timeout=120).split() == ["True", "False", "True"]
