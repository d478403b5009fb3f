"""The built-in protocols."""
