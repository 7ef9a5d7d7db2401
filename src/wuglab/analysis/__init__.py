"""From a data set to tables: senses, change, agreement and descriptions."""

from wuglab.analysis.description import Description, describe, describe_partitions, summarize

__all__ = ["Description", "describe", "describe_partitions", "summarize"]
