"""Run every speed benchmark, one after the other. Peers are installed under .peers on first use.

python benchmarks/run.py --data DATA
"""

import argparse
import subprocess
import sys
from pathlib import Path

WITH_DATA = ("whole_commands", "inner_loops", "scaling", "spotting", "tracking")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--data", type=Path, required=True, help="the folder of real corpora")
    data = ["--data", parser.parse_args().data]
    failed = []
    for script, arguments in [*((name, data) for name in WITH_DATA), ("results_database", [])]:
        path = Path(__file__).with_name(f"{script}.py")
        if subprocess.run([sys.executable, path, *arguments], check=False).returncode:
            failed.append(script)
    sys.exit(f"These did not finish: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
