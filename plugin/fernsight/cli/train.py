from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from fernsight.cli.terminal import progress
from fernsight.errors import InputError


class Recipe(StrEnum):
    default = "default"
    paper = "paper"


def command(
    output: Annotated[Path, typer.Option("--output", "-o", help="The model file to write, such as lab.ferns.")],
    data: Annotated[
        list[Path] | None,
        typer.Argument(help="Labelled images to learn from as well: labels.csv, LPW, ExCuSe/ElSe or Swirski."),
    ] = None,
    recipe: Annotated[Recipe, typer.Option(help="Fernsight's own, or that of the CBF paper.")] = Recipe.default,
    images: Annotated[int, typer.Option(min=200, max=200_000, help="How many eyes to simulate.")] = 60_000,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same model.")] = 0,
    bits: Annotated[int | None, typer.Option(help="Paper's recipe: features a fern, 15 or 20 (default).")] = None,
    pyramid: Annotated[bool, typer.Option("--pyramid", help="Paper's recipe: search small images first.")] = False,
) -> None:
    """Train a detector model on simulated eyes, and on your labelled images if you give any."""
    if recipe is not Recipe.paper and (bits is not None or pyramid):
        raise InputError("--bits and --pyramid need --recipe paper")
    if bits not in (None, 15, 20):
        raise InputError(f"--bits must be 15 or 20, not {bits}")

    import numpy as np

    from fernsight.formats.labelled import read_labelled
    from fernsight.storage.files import refuse_to_replace, replacing
    from fernsight_detector.model import FORMAT
    from fernsight_detector.training.images import mixed, render_many, sample_own
    from fernsight_detector.training.paper import train_paper_model
    from fernsight_detector.training.recipe import train_model

    rng, recordings = np.random.default_rng(seed), [found for path in data or [] for found in read_labelled(path)]
    refuse_to_replace(output, FORMAT.name)
    with replacing(output) as unfinished:  # opened first, so that a bad path fails before the long wait
        labelled = (image for recording in recordings for image in recording.images())
        own = sample_own(progress(labelled, "Reading", sum(map(len, recordings))), rng) if recordings else []
        training = mixed(render_many(images, rng, progress), own, rng)
        if recipe is Recipe.paper:
            model = train_paper_model(training, rng, bits or 20, pyramid, progress)
        else:
            model = train_model(training, rng, progress)
        unfinished.write_bytes(model.to_bytes())
    print(f"Wrote {output} ({output.stat().st_size / 1e6:.1f} MB) from {images} simulated and {len(own)} own images.")
