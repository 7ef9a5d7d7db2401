"""The sense model: a posterior over partitions, from individual judgments."""
