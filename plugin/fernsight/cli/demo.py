def command() -> None:
    """Show both plugins at work on simulated data. It needs no hardware, and touches no profile."""
    from fernsight.replay.demo import run_demo

    run_demo()
