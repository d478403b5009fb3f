"""The command line: a file for each command, each a thin call into the Python API."""

import sys


def main() -> None:
    """Run ``avp``. Exits with 0 on success, 2 for a wrong call or bad input, and 1 otherwise."""
    from avp.cli.app import execute

    sys.exit(execute(sys.argv[1:]))
