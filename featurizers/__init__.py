"""Features of a problem, measured on a probe."""
