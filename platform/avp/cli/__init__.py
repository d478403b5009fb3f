"""The command line: a file for each command, each a thin call into the Python API."""

import gc
import io
import os
import sys


def main() -> None:
    """Run ``avp``. Exits with 0 on success, 2 for a wrong call or bad input, and 1 otherwise."""
    # Work is spread over processes, so numpy's own threads would only slow its start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # Imports make many objects that live to the end; searching them for cycles is wasted time.
    gc.set_threshold(100_000)
    from avp.cli.app import execute

    code = execute(sys.argv[1:])
    gc.freeze()
    sys.exit(code)
