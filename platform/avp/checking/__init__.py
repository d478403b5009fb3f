"""Check a corpus before any experiment: its bad files, and what would inflate a result."""
