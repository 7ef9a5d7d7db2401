"""Annotation studies: the ask/tell loop, and its store."""

from wuglab.study.loop import Study

__all__ = ["Study"]
