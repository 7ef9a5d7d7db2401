"""From a data set to tables: senses, change, agreement and descriptions."""

from wuglab.analysis.description import Description, describe, describe_partitions, summarize
from wuglab.analysis.evaluation import Evaluation, evaluate
from wuglab.analysis.result import Analysis, analyze

__all__ = [
    "Analysis",
    "Description",
    "Evaluation",
    "analyze",
    "describe",
    "describe_partitions",
    "evaluate",
    "summarize",
]
