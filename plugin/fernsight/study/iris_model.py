"""usage: python -m fernsight.study.iris_model [FILE]

Rebuilds the shipped iris model from simulated eyes, or writes it to FILE. It takes about a quarter of an hour.
"""

import sys
from pathlib import Path

from rich.progress import track
from threadpoolctl import threadpool_limits

from fernsight.storage.files import refuse_to_replace, replacing
from fernsight_detector.iris.model import FORMAT, SHIPPED_IRIS_MODEL
from fernsight_detector.training.iris_recipe import train_iris_model

IMAGES, SEED = 30_000, 0

if __name__ == "__main__":
    if len(sys.argv) > 2 or sys.argv[-1].startswith("-"):
        sys.exit(__doc__)
    path = Path(sys.argv[1]) if len(sys.argv) == 2 else SHIPPED_IRIS_MODEL
    refuse_to_replace(path, FORMAT.name)
    with replacing(path) as temporary, threadpool_limits(1):  # More threads would change the order of sums.
        temporary.write_bytes(train_iris_model(IMAGES, SEED, track).to_bytes())
    print(f"Wrote {path}")
