"""The only code that runs inside Pupil, where this package is installed as `fernsight_shims`.

Pupil registers each Plugin subclass that it sees here. Under its name in Fernsight's own environment the
package imports nothing of Pupil, so workers and commands can use the modules that need no host.
"""

if __name__ == "fernsight_shims":
    pass
