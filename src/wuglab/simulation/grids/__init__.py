"""Many simulated studies: grid files, workers, resuming and results."""
