"""Rebuilds the shipped population from its sources, which are folders in FOLDER."""

from argparse import ArgumentParser
from pathlib import Path

from fernsight.errors import bad_input
from fernsight.formats.gaze_dataset import read_dataset
from fernsight.storage.files import replacing
from fernsight_biometrics.evaluation.dataset import gaze_by_subject
from fernsight_biometrics.movement.population import SHIPPED
from fernsight_biometrics.movement.shipped_population import SOURCES, build_shipped


def main(arguments: list[str] | None = None) -> None:
    parser = ArgumentParser("python -m fernsight.study.population", description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--without", choices=SOURCES, help="leave a source out, so that it can be evaluated on")
    parser.add_argument("-o", "--output", type=Path, help="a new file, in place of the shipped one")
    given = parser.parse_args(arguments)
    if given.without and not given.output:
        parser.error("--without needs --output: the shipped population has every source")
    if given.output and given.output.exists():
        parser.error(f"{given.output} exists; choose another name")
    try:
        names = [name for name in SOURCES if name != given.without]
        population = build_shipped({name: gaze_by_subject(read_dataset(given.folder / name)) for name in names})
        with replacing(given.output or SHIPPED) as temporary:
            temporary.write_bytes(population.to_bytes())
    except bad_input(OSError) as error:
        parser.error(str(error))
    print(f"Wrote {given.output or SHIPPED}")


if __name__ == "__main__":
    main()
