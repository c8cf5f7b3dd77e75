"""The problems that no tuning or training saw. Their physics is only plausible."""
