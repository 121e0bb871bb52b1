"""Offline detection on any number of inputs: where each result goes, and a core for each video."""

import logging
import multiprocessing
import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, ProcessPoolExecutor, wait
from contextlib import suppress
from dataclasses import replace
from itertools import repeat
from pathlib import Path
from typing import Any

from fernsight.errors import InputError
from fernsight.formats.eye_video import EyeVideo, find_eye_videos
from fernsight.processes import end_with_host
from fernsight.pupils.offline.annotation import is_annotated_video
from fernsight.pupils.offline.detection import COLUMNS, Job, Summary, write_detections
from fernsight.storage.files import KeptElsewhere, refuse_to_replace, replacing, write_each

_FRAMES_A_REPORT = 32
_shared: dict[str, Any] = {}  # In a pool's process: the count of finished frames, and the signal to stop.


class Batch:
    """`output` is one CSV for all rows, or a folder for one CSV a video. Nothing is written before `run`."""

    def __init__(
        self,
        inputs: Sequence[Path],
        output: Path,
        annotated: Path | None = None,
        model: Path | None = None,
        behind_stock: bool = False,
    ) -> None:
        videos = list({video.path.resolve(): video for path in inputs for video in find_eye_videos(path)}.values())
        self._output, self._is_one_table = output, output.suffix.lower() == ".csv" and not output.is_dir()
        if not self._is_one_table and not output.is_dir() and (output.suffix or output.exists()):
            raise InputError(f"the output must be a .csv file or a folder, not {output}")
        if annotated and annotated.suffix.lower() != ".mp4":
            raise InputError(f"the annotated video must be an .mp4 file, not {annotated}")
        self._jobs = [
            Job(
                video,
                name,
                output if self._is_one_table else output / f"{name}.csv",
                annotated.with_stem(f"{annotated.stem}-{name}") if annotated and len(videos) > 1 else annotated,
                model,
                behind_stock,
                shares_table=self._is_one_table and len(videos) > 1,
            )
            for video, name in zip(videos, _distinct_names(videos), strict=True)
        ]
        for job in self._jobs:
            _refuse_to_overwrite(job)
        counts = [video.frame_count or 0 for video in videos]
        self.frame_count = sum(counts) if all(counts) else None
        self.summaries: list[Summary] = []

    def run(self) -> Iterator[None]:
        """Takes a step for each finished frame, and fills `summaries`."""
        if not self._is_one_table:
            self._output.mkdir(parents=True, exist_ok=True)
        if len(self._jobs) == 1:
            self.summaries = [Summary(self._jobs[0].name, self._jobs[0].behind_stock)]
            yield from write_detections(self._jobs[0], self.summaries[0])
        elif not self._is_one_table:
            yield from self._in_parallel(self._jobs)
        else:
            yield from self._into_one_table()

    def _into_one_table(self) -> Iterator[None]:
        with (
            replacing(self._output) as temporary,
            tempfile.TemporaryDirectory(prefix=".partial-", dir=self._output.parent) as folder,
        ):
            jobs = [replace(job, table=Path(folder, str(place))) for place, job in enumerate(self._jobs)]
            try:
                yield from self._in_parallel(jobs)
            except KeptElsewhere:  # That was an annotated video.
                _join_tables([job.table for job in jobs], temporary)
                raise
            _join_tables([job.table for job in jobs], temporary)

    def _in_parallel(self, jobs: list[Job]) -> Iterator[None]:
        # Not forked: the progress bar's thread is running.
        context = multiprocessing.get_context("spawn")
        finished, stop = context.Value("q", 0), context.Event()
        cores = min(len(jobs), os.cpu_count() or 1, 16)
        with ProcessPoolExecutor(cores, context, _join_pool, (os.getpid(), finished, stop)) as pool:
            try:
                futures = [pool.submit(_run_in_pool, job, job is jobs[0]) for job in jobs]
                shown, running = 0, set(futures)
                while running:
                    done, running = wait(running, timeout=0.1, return_when=FIRST_EXCEPTION)
                    for future in done:
                        with suppress(KeptElsewhere):  # It is told at the end, and costs the others nothing.
                            future.result()
                    count = finished.value
                    yield from repeat(None, count - shown)
                    shown = count
                write_each(*(future.result for future in futures))
                self.summaries = [future.result() for future in futures]
            finally:
                stop.set()
                pool.shutdown(cancel_futures=True)


def _join_pool(parent_pid: int, finished: Any, stop: Any) -> None:
    end_with_host(parent_pid)
    _shared.update(finished=finished, stop=stop)


def _run_in_pool(job: Job, is_first: bool) -> Summary:
    logging.getLogger("fernsight_detector.kernels").disabled = not is_first  # One word of compiling is enough.
    summary, reported = Summary(job.name, job.behind_stock), 0
    for _ in write_detections(job, summary):
        if summary.frames - reported == _FRAMES_A_REPORT:
            if _shared["stop"].is_set():
                break
            reported = _report(summary, reported)
    _report(summary, reported)
    return summary


def _report(summary: Summary, reported: int) -> int:
    with _shared["finished"].get_lock():
        _shared["finished"].value += summary.frames - reported
    return summary.frames


def _distinct_names(videos: list[EyeVideo]) -> list[str]:
    """Each video's name, after as many of its folders as tell all apart: Pupil calls recordings 000, 001."""
    paths = [(*video.path.resolve().parent.parts[1:], video.name) for video in videos]
    for depth in range(1, max(map(len, paths)) + 1):
        names = ["-".join(parts[-depth:]) for parts in paths]
        if len({name.lower() for name in names}) == len(names):
            return names
    return [f"{place}-{video.name}" for place, video in enumerate(videos, 1)]


def _refuse_to_overwrite(job: Job) -> None:
    """Only earlier results are replaced: a slip of the tab key must not cost labels or a recording."""
    refuse_to_replace(job.table, ",".join(COLUMNS))
    video = job.annotated
    if video and video.exists() and (video.samefile(job.video.path) or not is_annotated_video(video)):
        raise InputError(f"{video} exists and is not an earlier result; choose another name")


def _join_tables(parts: list[Path], joined: Path) -> None:
    with joined.open("wb") as output:
        for part in parts:
            with part.open("rb") as table:
                header = table.readline()
                if part == parts[0]:
                    output.write(header)
                shutil.copyfileobj(table, output)
