"""Two runs of a compiler side by side: their passes in step, where they part, and how their ends differ."""

from passlens.pipeline.alignment.steps import Alignment, Step

__all__ = ["Alignment", "Step"]
