"""Offline work: measuring solvers, training the selector and pretraining the population model."""
