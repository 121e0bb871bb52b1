"""Agreement of the event detector with human coders, beside REMoDNaV: `python benchmarks/eye_events.py DATA`.

Cohen's kappa over the samples that the coders call fixation, saccade, oscillation or pursuit. For coders and both
detectors, all of those but saccades count as fixation.
"""

import logging
import sys
import time
import warnings
from pathlib import Path

import numpy as np
from remodnav.clf import EyegazeClassifier
from sklearn.metrics import cohen_kappa_score

from fernsight_biometrics import Gaze
from fernsight_biometrics.events import FIXATION, LOST, SACCADE, detect_events

CODED, CODED_SACCADE = (1, 2, 3, 4), 2


def fernsight(gaze):
    return detect_events(gaze).labels


def remodnav(gaze):
    """With its defaults, except that its smoothing gets an odd number of samples, and at least three."""
    rate, seen = gaze.rate_hz, np.isfinite(gaze.x)
    samples = np.rec.fromarrays([gaze.x, gaze.y], names="x,y")
    for axis in "xy":  # its smoothing refuses a loss at either end
        filled = np.interp(gaze.t, gaze.t[seen], samples[axis][seen])
        samples[axis][:12], samples[axis][-12:] = filled[:12], filled[-12:]
    classifier = EyegazeClassifier(px2deg=1.0, sampling_rate=rate)
    smoothing = (max(3, int(0.019 * rate) | 1) + 0.5) / rate
    labels = np.full(len(gaze), LOST)
    for event in classifier(classifier.preproc(samples, savgol_length=smoothing)):
        span = slice(round(event["start_time"] * rate), round(event["end_time"] * rate))
        labels[span] = SACCADE if "SAC" in event["label"] else FIXATION
    return labels


def read(path, rate_hz):
    arrays = np.load(path)
    t, kept = np.unique(arrays["t"], return_index=True)
    if rate_hz == 60:
        kept = kept[np.unique(t.searchsorted(np.arange(0, t[-1], 1 / 60)))]
    return Gaze(*(arrays[name][kept] for name in "txy")), arrays["label"][kept]


if __name__ == "__main__":
    logging.disable(logging.CRITICAL)
    warnings.simplefilter("ignore")
    for name in "lund2013", "gazecom":
        for rate_hz in 250, 60:
            gazes, codes = zip(
                *(read(p, rate_hz) for p in sorted(Path(sys.argv[1], "gaze", name).glob("*.npz"))), strict=True
            )
            coded = np.isin(np.concatenate(codes), CODED)
            saccade = np.concatenate(codes)[coded] == CODED_SACCADE
            for detect in fernsight, remodnav:
                detect(gazes[0])
                began = time.process_time()
                labels = np.concatenate([detect(gaze) for gaze in gazes])[coded]
                took = (time.process_time() - began) / sum(gaze.duration for gaze in gazes)
                print(
                    f"{name} at {rate_hz} Hz, {detect.__name__}: "
                    f"saccades {cohen_kappa_score(saccade, labels == SACCADE):.3f}, "
                    f"fixations {cohen_kappa_score(~saccade, labels == FIXATION):.3f}, {60_000 * took:.1f} ms a minute"
                )
