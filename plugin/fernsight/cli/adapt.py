from pathlib import Path
from typing import Annotated

import typer

from fernsight.cli.terminal import progress


def command(
    recording: Annotated[Path, typer.Argument(help="A Pupil recording with eye videos, or one eye video.")],
    model: Annotated[Path | None, typer.Option(help="The model to start from; the shipped one by default.")] = None,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same model.")] = 0,
) -> None:
    """Tune the detector to one wearer and camera, with no labelling."""
    from fernsight.formats.eye_video import find_eye_videos
    from fernsight.pupils.offline.adaptation import keep_model, sure_frames
    from fernsight_detector import Detector
    from fernsight_detector.training.adaptation import adapt

    start = Detector(model).model
    for video in find_eye_videos(recording):
        frames = progress(video.frames(), f"Reading {video.name}", video.frame_count)
        result = adapt(start, sure_frames(frames), seed, progress=progress)
        print(f"{video.name}: {result.poses} distinct eye positions. On the held-back quarter, spoiled:")
        for name, score in ("before", result.before), ("after", result.after):
            print(
                f"  {name:6} {score.rescued:6.1%} rescued, {score.wrong:.1%} wrong; "
                f"{score.closed_found:.1%} of simulated closed eyes found"
            )
        if result.model is None:
            print("That is no better, so nothing was saved.")
        else:
            path = keep_model(result.model, video)
            print(f"Saved {path}\nIn the eye window's Fernsight menu, choose the model {path.stem}.")
