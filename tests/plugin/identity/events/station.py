"""A stand-in for Pupil with the identity plugin, on loopback."""

import threading
from contextlib import closing, contextmanager

from fernsight.identity.events.signing import Signer
from fernsight.replay.bus import Bus


@contextmanager
def station(messages=lambda sign: [sign("verified")], port=0):
    """Publishes `messages(sign)` twenty times a second, and yields Pupil Remote's address."""
    signer, stop = Signer(), threading.Event()

    def sign(state, user="a" * 32):
        return signer.sign(timestamp=bus.now(), user=user, state=state, trust=0.5, reason="match", quality={})

    def run():
        while not stop.is_set():
            bus.serve(0.05)
            for message in messages(sign):
                bus.publish(message)

    with closing(Bus(port)) as bus:
        thread = threading.Thread(target=run)
        thread.start()
        try:
            yield f"127.0.0.1:{bus.port}"
        finally:
            stop.set()
            thread.join()
