"""The one loop from probe to result, and the ledger that every evaluation goes through."""
