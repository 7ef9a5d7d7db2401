"""Numbers that describe graphs and partitions."""
