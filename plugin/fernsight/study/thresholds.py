"""Derives the gaze verifier's thresholds from the public sets that are folders in FOLDER, and prints them."""

from argparse import ArgumentParser
from pathlib import Path

from fernsight.errors import bad_input
from fernsight.formats.gaze_dataset import read_dataset
from fernsight_biometrics.evaluation.calibration.situations import SETS
from fernsight_biometrics.evaluation.calibration.thresholds import derive, gather_trials
from fernsight_biometrics.evaluation.dataset import Runner


def main(arguments: list[str] | None = None) -> None:
    parser = ArgumentParser("python -m fernsight.study.thresholds", description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER", help=f"it holds {', '.join(SETS)}")
    folder = parser.parse_args(arguments).folder
    try:
        sets = {name: read_dataset(folder / name) for name in SETS}
    except bad_input(OSError) as error:
        parser.error(str(error))
    derived = derive(gather_trials(sets, Runner()))
    print("Percent of the time verified: the owner, and strangers with each kind of cohort.")
    print((100 * derived.verified).to_string(float_format="%.0f", na_rep=""), end="\n\n")
    print(derived.thresholds.to_string(index=False))


if __name__ == "__main__":
    main()
