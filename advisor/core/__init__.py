"""What every layer shares: the problem, evaluated points, the solver protocol and indicators."""
