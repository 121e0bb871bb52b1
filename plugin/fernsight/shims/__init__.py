"""The only code that runs inside Pupil, where this package is installed as `fernsight_shims`.

Pupil registers each Plugin subclass that it sees here. Under its name in Fernsight's own environment the
package imports nothing of Pupil, so workers and commands can use the modules that need no host.
"""

import sys

if __name__ == "fernsight_shims":
    from .identity_plugin import Fernsight_Identity  # noqa: F401

    if "raw_data_exporter" in sys.modules:  # only in Player's main process
        from .export_plugin import Raw_Data_Exporter  # noqa: F401
    from .eye_plugins import Fernsight_Fallback, Fernsight_Rescue_Mark  # noqa: F401
