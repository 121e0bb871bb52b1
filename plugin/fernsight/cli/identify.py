from fernsight.cli.options import JudgingOptions, Recording, with_shared_options


@with_shared_options
def command(recording: Recording, options: JudgingOptions) -> None:
    """Say who of those enrolled wears the headset in a recording, or that it is nobody known."""
    options.judge(recording, expected=None)
