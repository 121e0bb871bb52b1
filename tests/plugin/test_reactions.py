import subprocess
import sys
from unittest.mock import Mock

import pytest

from fernsight.reactions import Reaction
from fernsight.signing import Event


def test_the_command_runs_once_for_each_change_into_a_chosen_state(monkeypatch):
    monkeypatch.setattr(subprocess, "Popen", start := Mock(return_value=Mock(returncode=0)))
    reaction = Reaction(["absent", "silent"], [sys.executable])
    for state in ["uncertain", "absent", "absent", "silent", "silent", "verified", "absent"]:
        reaction.react(Event(1, 0.0, None, state, 0.0, "", {}, "", 0, 0.0))
    assert [call.kwargs["env"]["FERNSIGHT_STATE"] for call in start.call_args_list] == ["absent", "silent", "absent"]


@pytest.mark.parametrize(
    ("states", "command", "cause"),
    [(["gone"], [sys.executable], "not one of"), (["absent"], ["no such"], "no program"), (["absent"], [], "together")],
)
def test_a_mistake_is_reported_before_it_matters(states, command, cause):
    with pytest.raises(ValueError, match=cause):
        Reaction(states, command)
