"""Simulated near-infrared eyes with exact labels. The shipped models have seen nothing else."""

from fernsight_detector.rendering.scenes import render_clip, render_eye
from fernsight_detector.rendering.wearing import render_wearing

__all__ = ["render_clip", "render_eye", "render_wearing"]
