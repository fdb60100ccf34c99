"""The CPU time of each command on a small input, and the size of the base install, beside an earlier commit's."""

from __future__ import annotations

import argparse
import resource
import statistics
import subprocess
import sys
import tempfile
import urllib.request
from pathlib import Path

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "webapp" / "passlens" / "examples"
RELEASE_0_1 = "9f17a41"
COMMANDS = (
    "--help",
    "inspect residual.mlir",
    "inspect v1_nested_loops.pb",
    "passes linalg_to_loops.log.gz",
    "diff residual.mlir residual.fused.mlir",
    "render residual.mlir -o {scratch}/out.svg",
    "serve residual.mlir --port 0 --no-browser --data-dir {scratch}",
)


def install(source: Path, environment: Path) -> Path:
    """The command, from a wheel with its bytecode compiled, as a user gets it."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", environment], check=True)
    pip = [sys.executable, "-m", "pip", "--python", str(environment / "bin" / "python")]
    subprocess.run([*pip, "install", "--quiet", str(source)], check=True)
    return environment / "bin" / "passlens"


def cpu_seconds(passlens: Path, command: str) -> float:
    """Of all its processes. A server is stopped once it has sent the page with its drawing."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with tempfile.TemporaryDirectory() as scratch:
        words = [str(passlens), *(word.format(scratch=scratch) for word in command.split())]
        with subprocess.Popen(words, cwd=EXAMPLES, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as run:
            if words[1] == "serve" and run.stdout:
                browser = urllib.request.build_opener(urllib.request.HTTPCookieProcessor())
                try:
                    assert b"data-op" in browser.open(run.stdout.readline().strip()).read()
                finally:
                    run.terminate()
            errors = run.communicate()[1]
    if run.returncode != (words[1] == "diff"):
        raise SystemExit(f"{passlens} {command} exited with {run.returncode}\n{errors}")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit", nargs="?", default=RELEASE_0_1, help="default: release 0.1")
    parser.add_argument("--runs", type=int, default=21)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        directory, archive = Path(name), Path(name, "earlier.tar.gz")
        subprocess.run(["git", "archive", "--prefix=earlier/", "-o", archive, args.commit], cwd=ROOT, check=True)
        both = install(ROOT, directory / "now"), install(archive, directory / "then")
        sizes = (sum(file.lstat().st_size for file in one.parents[1].rglob("*")) / 1e6 for one in both)
        print("the install: {:.0f} MB against {:.0f} MB".format(*sizes))
        for command in COMMANDS:
            # They take turns, so that a busy moment slows both.
            rounds = [[cpu_seconds(one, command) for one in both] for _ in range(args.runs)]
            now, then = (1000 * statistics.median(times) for times in zip(*rounds, strict=True))
            ratio = statistics.median(ours / theirs for ours, theirs in rounds)
            print(f"{' '.join(command.split()[:2])}: {now:.0f} ms against {then:.0f} ms, {ratio:.2f}×")


if __name__ == "__main__":
    main()
