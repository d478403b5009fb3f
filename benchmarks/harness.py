"""What the benchmarks share: timing a process or a function, peers' environments, and output."""

import argparse
import compileall
import contextlib
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

AVP = (sys.executable, "-m", "avp")
PEERS = Path(__file__).resolve().parent.parent / ".peers"
# Installed in this order, so that nkululeko finds a torch and does not pick a larger one.
PEER_PACKAGES = {
    "nkululeko": ["torch==2.13.0", "nkululeko==1.14.1"],
    "mlflow": ["mlflow==3.19.0"],
}
_OFFLINE = {"MLFLOW_DISABLE_TELEMETRY": "true", "DO_NOT_TRACK": "true", "HF_HUB_OFFLINE": "1"}


class Measured(NamedTuple):
    seconds: float
    megabytes: float
    """The peak sum of resident memory over the process and its workers, if it was watched."""
    output: str
    messages: str


def measure(
    *command: object,
    folder: Path | None = None,
    cache: Path | str | None = None,
    memory: bool = False,
    env: Mapping[str, str] = {},
) -> Measured:
    """Run a command to its end. Watching its ``memory`` slows it a little."""
    import psutil

    settings = os.environ | _OFFLINE | dict(env) | ({"AVP_CACHE": str(cache)} if cache else {})
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        began, peak = time.perf_counter(), 0
        process = subprocess.Popen(
            map(str, command), cwd=folder, env=settings, stdout=out, stderr=err
        )
        while memory and process.poll() is None:
            with contextlib.suppress(psutil.Error):
                family = [parent := psutil.Process(process.pid), *parent.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.1)
        failed, seconds = process.wait(), time.perf_counter() - began
        out.seek(0)
        err.seek(0)
        output, messages = (stream.read().decode(errors="replace") for stream in (out, err))
    if failed:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{messages}")
    return Measured(seconds, peak / 1e6, output, messages)


def take_turns(*contenders: Callable[[], object], turns: int = 3) -> list[tuple[float, object]]:
    """Each function's median seconds and last result. Turns spread any disturbance over all."""
    times: list[list[float]] = [[] for _ in contenders]
    results: list[object] = []
    for _ in range(turns):
        results = []
        for taken, contender in zip(times, contenders, strict=True):
            began = time.perf_counter()
            results.append(contender())
            taken.append(time.perf_counter() - began)
    return [(sorted(t)[turns // 2], result) for t, result in zip(times, results, strict=True)]


def peer_python(name: str) -> Path:
    """The Python of a peer's own environment, which is installed on first use."""
    folder = PEERS / name
    python = folder / ("Scripts" if os.name == "nt" else "bin") / "python"
    if not (folder / "installed").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        for package in PEER_PACKAGES[name]:
            subprocess.run([python, "-m", "pip", "install", "--quiet", package], check=True)
        (folder / "installed").touch()
    return python


def show_ratio(
    work: str, ours: float, theirs: float, peer: str, target: float, also: str = ""
) -> None:
    print(
        f"{work}: avp {ours:.3g} s, {peer} {theirs:.3g} s: {theirs / ours:.1f} times as fast "
        f"(target {target:g}){f'; {also}' if also else ''}",
        flush=True,
    )


def compile_avp() -> None:
    """Give an editable install the bytecode that pip gives every other, the peers included."""
    for package in ("platform", "plugins", "migrations"):
        compileall.compile_dir(PEERS.parent / package, quiet=1)


def run_parts(description: str, parts: Sequence[Callable[[Path, Path], None]]) -> None:
    """The command line of a benchmark whose parts take the data folder and a scratch folder."""
    named = {part.__name__.replace("_", "-"): part for part in parts}
    parser = argparse.ArgumentParser(description=description.partition("\n")[0])
    parser.add_argument("--data", type=Path, required=True, help="the folder of real corpora")
    parser.add_argument("--only", nargs="+", choices=named, default=list(named))
    arguments = parser.parse_args()
    compile_avp()
    for name in arguments.only:
        with tempfile.TemporaryDirectory() as scratch:
            named[name](arguments.data.resolve(), Path(scratch))
