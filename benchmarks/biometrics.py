"""The verifier's speed and memory: `python benchmarks/biometrics.py DATA`. It uses one thread."""

import sys
import time
import tracemalloc
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from fernsight_biometrics import Gaze, Profile, Verifier, assess, enroll
from fernsight_biometrics.simulation import simulate_gaze


def median_ms(job, repeats):
    seconds = []
    for _ in range(repeats):
        began = time.perf_counter()
        job()
        seconds.append(time.perf_counter() - began)
    return 1000 * np.median(seconds)


def windows(lab):
    """Real gaze, resampled to 200 Hz."""

    def read(person, session):
        gaze = Gaze(**np.load(lab / f"ID00{person}_{session}_TEX.npz"))
        t = np.arange(0, gaze.t[-1], 1 / 200)
        return Gaze(t, np.interp(t, gaze.t, gaze.x), np.interp(t, gaze.t, gaze.y), 4 + np.sin(t))

    people = sorted(path.name[4] for path in lab.glob("ID00?_1_TEX.npz"))
    profiles = [enroll([read(person, 1)]) for person in people]
    verifier, probe = Verifier(profiles[0], profiles), read(people[0], 2).between(0, 30)
    print(f"score a 30 s window at 200 Hz: {median_ms(lambda: verifier.score(probe), 300):.2f} ms")
    paper = Verifier(profiles[0], profiles, method="paper")
    print(f"the same by the paper's method: {median_ms(lambda: paper.score(probe), 20):.1f} ms")


def enrolment(profiles):
    for minutes in 5, 50:
        gaze = simulate_gaze(0, 60 * minutes, rate_hz=240)
        took = median_ms(lambda gaze=gaze: assess(Profile.from_bytes(enroll([gaze]).to_bytes()), profiles[1:5]), 3)
        print(f"enrol, store, load and assess {minutes} minutes at 240 Hz: {took:.0f} ms")
    for count in 5, 50:
        took = median_ms(lambda count=count: Verifier(profiles[0], profiles[:count]), 3)
        print(f"build a verifier for {count} people: {took:.0f} ms")


def stream(verifier):
    gaze = simulate_gaze(0, 600, seed=1, rate_hz=240)
    chunks = [gaze.between(tenth / 10, (tenth + 1) / 10) for tenth in range(6000)]
    began = time.process_time()
    for chunk in chunks:
        verifier.feed(chunk)
    print(
        f"a 240 Hz stream in tenths of a second, without decoding: {(time.process_time() - began) / 600:.3%} of a core"
    )

    verifier.reset()
    tracemalloc.start()
    verified = 0
    for part in range(48):
        events = verifier.feed(simulate_gaze(0, 600, seed=2 + part, rate_hz=240).shifted(600 * part))
        verified += sum(event.state == "verified" for event in events)
        if part in (5, 23, 47):
            print(f"held after {(part + 1) / 6:.0f} simulated hours: {tracemalloc.get_traced_memory()[0] / 1e6:.2f} MB")
    print(f"the simulated owner's time verified in those hours: {verified / (8 * 3600):.1%}")


if __name__ == "__main__":
    with threadpool_limits(1):
        windows(Path(sys.argv[1]) / "gaze" / "bioeye2015")
        everyone = [enroll([simulate_gaze(person, 180, rate_hz=240)]) for person in range(50)]
        enrolment(everyone)
        stream(Verifier(everyone[0], everyone[:5]))
