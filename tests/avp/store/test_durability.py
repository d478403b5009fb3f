import subprocess
import sys


def test_simultaneous_and_killed_writers_lose_nothing(db, pytestconfig):
    script = pytestconfig.rootpath / "benchmarks/durability.py"
    command = [sys.executable, script, "--processes", "8", "--kills", "4", "--db", db]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert "8 of 8 processes succeeded on a new database, finishing 16 runs" in done.stdout
    assert "0 faults" in done.stdout
