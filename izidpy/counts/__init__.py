"""Zero-inflated and hurdle models for counts: fits, tests and table-wide identification."""
