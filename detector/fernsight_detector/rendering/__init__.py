"""Simulated near-infrared eyes with exact labels. The shipped model has seen nothing else."""

from fernsight_detector.rendering.scenes import render_clip, render_eye

__all__ = ["render_clip", "render_eye"]
