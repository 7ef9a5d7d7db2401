"""Scoring a model against a data set, as the field's shared tasks do."""

from wuglab.analysis.evaluation.scores import Evaluation, evaluate

__all__ = ["Evaluation", "evaluate"]
