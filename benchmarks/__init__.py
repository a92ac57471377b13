"""Measurements behind the docs. Run one as ``python -m benchmarks.speed.ctm``."""
