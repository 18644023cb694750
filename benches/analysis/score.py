#!/usr/bin/env python3
"""Scores vtabula, abidiff and abicheck on the corpus, by whether each would fail a CI job.

    target/debug/build-corpus FOLDER | benches/analysis/score.py target/release/vtabula

Run it with a Python that has abicheck installed, and with abidiff on the path.
"""

import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

# Run in this process: starting it takes far longer than a comparison.
from abicheck.cli import main as abicheck_main
from click.testing import CliRunner


class Pair(NamedTuple):
    case: str
    toolchain: str
    detail: str
    truth: str
    old: str
    new: str


def status(*command: str) -> int:
    return subprocess.run(command, capture_output=True).returncode


def vtabula(pair: Pair) -> bool | None:
    return {0: False, 1: True}.get(status(sys.argv[1], "diff", pair.old, pair.new))


def abidiff(pair: Pair, bits: int) -> bool | None:
    """Bit 1 of the status is an error, bit 4 any change, and bit 8 one known to be incompatible."""
    result = status("abidiff", "--no-added-syms", pair.old, pair.new)
    return None if result & 1 else bool(result & bits)


def abicheck(pair: Pair) -> bool | None:
    """Status 2 is a break of the source interface alone, and 4 one of the binary interface."""
    result = CliRunner().invoke(abicheck_main, ["compare", pair.old, pair.new])
    return {0: False, 2: False, 4: True}.get(result.exit_code)


TOOLS: dict[str, Callable[[Pair], bool | None]] = {
    "vtabula": vtabula,
    "abidiff, incompatible": lambda pair: abidiff(pair, 8),
    "abidiff, any change": lambda pair: abidiff(pair, 4),
    "abicheck": abicheck,
}


def cell(results: list[tuple[Pair, bool | None]]) -> str:
    if all(said is None for _, said in results):
        return "cannot read"
    found = sum(bool(said) for pair, said in results if pair.truth == "break")
    alarms = sum(bool(said) for pair, said in results if pair.truth != "break")
    errors = sum(said is None for _, said in results)
    return f"{found} / {alarms}" + (f" ({errors} errors)" if errors else "")


def main() -> None:
    pairs = [Pair(*line.rstrip("\n").split("\t")) for line in sys.stdin]
    builds: dict[str, list[tuple[Pair, list[bool | None]]]] = defaultdict(list)
    for pair in pairs:
        verdicts = [tool(pair) for tool in TOOLS.values()]
        builds[f"{pair.toolchain}, {pair.detail}"].append((pair, verdicts))
        print(*pair[:4], *verdicts, sep="\t", file=sys.stderr)

    print("Breaks found / false alarms\n")
    print("| Build | Breaks | Harmless |", " | ".join(TOOLS), "|")
    print("|---" * (3 + len(TOOLS)) + "|")
    for build, rows in builds.items():
        breaks = sum(pair.truth == "break" for pair, _ in rows)
        cells = [cell([(pair, said[tool]) for pair, said in rows]) for tool in range(len(TOOLS))]
        print(f"| {build} | {breaks} | {len(rows) - breaks} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
