"""Times each command at each size and prints Markdown. Usage: python -m benchmarks [RUNS]."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from benchmarks import inputs

SIZES = {"shipped": None, "1 x 20": (1, 20), "10 x 20": (10, 20), "100 x 20": (100, 20), "1 x 200": (1, 200)}
PEERS_AT = ("shipped", "100 x 20")
TERRAIN = Path(sys.prefix, "benchmarks", "terrain")
TERRAIN_PACKAGES = ("cdktn-provider-google==21.1.0", "cdktn-provider-random")
PEER = str(Path(__file__).with_name("peer.py"))
PLAIN_IMPORT = ["python", "-c", "import cdktf_cdktf_provider_google.container_cluster"]
COMMANDS = {
    "python main.py": ["python", "main.py"],
    "cdktf synth": ["cdktf", "synth"],
    "gkestack check": ["gkestack", "check"],
    "gkestack cost": ["gkestack", "cost"],
    "gkestack review": ["gkestack", "review", "--base", "HEAD"],
}
PEERS = {
    "ordinary CDKTF app": ["python", PEER, "cdktf", "cdktf.out/stacks"],
    "CDK Terrain app": [str(TERRAIN / "bin" / "python"), PEER, "cdktn", "cdktf.out/stacks"],
}


class Result(NamedTuple):
    seconds: float
    megabytes: float
    """Of the largest process."""

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def run(command: list[str], folder: Path) -> Result:
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            output.seek(0)
            sys.exit(f"{' '.join(command)} failed:\n{output.read().decode()[-3000:]}")
    return Result(seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))


def median(results: list[Result]) -> Result:
    return Result(statistics.median(one.seconds for one in results), max(one.megabytes for one in results))


def measure(commands: dict[str, list[str]], folder: Path, runs: int) -> dict[str, Result]:
    """The commands take turns, so that a busy moment of the machine falls on all alike."""
    rounds = [{name: run(command, folder) for name, command in commands.items()} for _ in range(runs)]
    return {name: median([one[name] for one in rounds]) for name in commands}


def measure_adopt(pools: int, folder: Path, runs: int) -> dict[str, Result]:
    folder.mkdir()
    (folder / "state.json").write_text(inputs.state(pools))
    adopted = []
    for _ in range(runs):
        shutil.rmtree(folder / "environments", ignore_errors=True)
        (folder / "environments").mkdir()
        adopted.append(run(["gkestack", "adopt", "state.json", "--name", "old"], folder))
    return {"gkestack adopt": median(adopted), **measure({"check of its file": ["gkestack", "check"]}, folder, runs)}


def install_terrain() -> None:
    if not (TERRAIN / "done").exists():
        subprocess.run([sys.executable, "-m", "venv", "--clear", TERRAIN], check=True)
        subprocess.run([TERRAIN / "bin" / "pip", "install", "-q", *TERRAIN_PACKAGES], check=True)
        # Stays long enough for jsii to index the bindings, as it would have on a machine in use.
        warm = "import time, cdktn_provider_google.container_cluster; time.sleep(30)"
        subprocess.run([TERRAIN / "bin" / "python", "-c", warm], check=True)
        (TERRAIN / "done").touch()


def print_table(results: dict[str, dict[str, Result]]) -> None:
    print(f"| Environments x pools | {' | '.join(results)} |\n|{'---|' * (len(results) + 1)}")
    for name in dict.fromkeys(name for column in results.values() for name in column):
        print(f"| {name} | {' | '.join(str(column.get(name, '')) for column in results.values())} |")


def print_ratios(results: dict[str, dict[str, Result]]) -> None:
    small, large, wide = (
        {name: result.seconds for name, result in results[size].items()} for size in ("shipped", "100 x 20", "1 x 200")
    )
    main = "python main.py"
    ratios = [
        ("Plain import / main.py, shipped", small["plain import"] / small[main], "at least 6"),
        ("main.py at 100 / plain import", large[main] / large["plain import"], "at most 2"),
        ("Ordinary CDKTF app / main.py, shipped", small["ordinary CDKTF app"] / small[main], ""),
        ("Ordinary CDKTF app / main.py, at 100", large["ordinary CDKTF app"] / large[main], ""),
        ("CDK Terrain app / main.py, shipped", small["CDK Terrain app"] / small[main], "at least 2"),
        ("CDK Terrain app / main.py, at 100", large["CDK Terrain app"] / large[main], "at least 1"),
        ("review / main.py, shipped", small["gkestack review"] / small[main], "at most 3"),
        ("adopt / check, 200 pools", wide["gkestack adopt"] / wide["check of its file"], "under 3"),
    ]
    for name in ("check", "cost"):
        command = f"gkestack {name}"
        ratios.append((f"{name} / main.py, shipped", small[command] / small[main], "under 0.5"))
        ratios.append((f"{name}, ms more for each pool at 100", (large[command] - small[command]) / 2, "at most 0.75"))
    print("\n| Ratio | Measured | Goal |\n|---|---|---|")
    for name, value, goal in ratios:
        print(f"| {name} | {value:.2f} | {goal} |")


def main(runs: int) -> None:
    install_terrain()
    results = {}
    with tempfile.TemporaryDirectory() as scratch:
        for label, size in SIZES.items():
            print(f"Measuring {label}", file=sys.stderr)
            folder = Path(scratch, label.replace(" ", ""))
            inputs.project(folder, size)
            peers = {"plain import": PLAIN_IMPORT, **PEERS} if label in PEERS_AT else {}
            results[label] = measure(COMMANDS | peers, folder, runs)
            if size and size[0] == 1:
                results[label] |= measure_adopt(size[1], folder.with_suffix(".adopt"), runs)
    print_table(results)
    print_ratios(results)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 3)
