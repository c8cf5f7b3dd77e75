"""The learned choice of a solver."""
