"""A worker that misbehaves on request."""

import os
import time


def serve(channel):
    print("a library's stray output")
    for message in channel:
        if message.get("do") == "hang":
            time.sleep(600)
        if message.get("do") == "raise":
            raise RuntimeError("the model is damaged")
        if message.get("do") == "poll":
            break
        channel.send({**message, "home": os.environ["FERNSIGHT_HOME"]})
    while True:
        if message := channel.poll(0.05):
            channel.send({**message, "polled": True})
