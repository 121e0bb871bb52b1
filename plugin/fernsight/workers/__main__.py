"""`python -m fernsight.workers WORKER HOST_PID`, as the supervisor starts every worker."""

import contextlib
import runpy
import sys

from fernsight.processes import end_with_host, leave_host_context
from fernsight.storage.paths import home
from fernsight.workers.channel import Channel

worker, host_pid = sys.argv[1:]
leave_host_context(home())
end_with_host(int(host_pid))  # In this order: a change of user would undo it.
channel = Channel.from_standard_streams()
names = runpy.run_path(worker) if worker.endswith(".py") else runpy.run_module(worker)
with contextlib.suppress(EOFError, BrokenPipeError):
    names["serve"](channel)
