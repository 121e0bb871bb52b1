def command() -> None:
    """Print the public key with which subscribers check this device's identity events."""
    from fernsight.identity.events.signing import public_key

    print(public_key())
