"""The source works' tables and figures, beside their published values."""
