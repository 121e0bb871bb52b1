"""usage: python -m fernsight.study.population FOLDER

Rebuilds the shipped population from FOLDER/bioeye2015 and FOLDER/campus-errand.
"""

import sys
from collections import defaultdict
from pathlib import Path

from fernsight.formats.gaze_dataset import list_dataset, read_listed
from fernsight.storage.files import replacing
from fernsight_biometrics import Gaze
from fernsight_biometrics.movement.population import SHIPPED
from fernsight_biometrics.movement.shipped_population import build_shipped


def _people(folder: Path) -> dict[str, list[Gaze]]:
    people = defaultdict(list)
    for item in list_dataset(folder):
        people[item.subject].append(read_listed(item.path))
    return people


if __name__ == "__main__":
    if len(sys.argv) != 2 or not Path(sys.argv[1]).is_dir():
        sys.exit(__doc__)
    population = build_shipped(*(_people(Path(sys.argv[1], name)) for name in ("bioeye2015", "campus-errand")))
    with replacing(SHIPPED) as temporary:
        temporary.write_bytes(population.to_bytes())
    print(f"Wrote {SHIPPED}")
