#!/usr/bin/env python3
"""Holds the call sites that `calls` finds without a profile against a run under callgrind.

    benches/calls/coverage.py target/release/vtabula FILE COMMAND...

FILE is the x86-64 program or library to judge, and COMMAND runs it. A call that ran counts as
virtual if objdump shows an indirect call or jump there, and tables hold every function that it
reached, all at one distance from their address points. It prints a row of the table in
docs/benchmarks/calls.md, and the worst misses on standard error. It fails if under 95% of the calls
were at a site that was found, or if the listed targets lack over 1% of those seen.
"""

import json
import re
import subprocess
import sys
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

# A function's file, and its address there.
Target = tuple[str, int]

LEAST_FOUND = 0.95
LEAST_LISTED = 0.99
# A run with fewer virtual calls than this shows nothing.
FEWEST_CALLS = 1000


def vtabula(*arguments: str) -> Any:
    command = [sys.argv[1], *arguments, "--json"]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def record(command: list[str], profile: Path) -> None:
    options = "--dump-instr=yes --dump-line=no --compress-pos=no --compress-strings=no"
    callgrind = ["valgrind", "-q", "--tool=callgrind", f"--callgrind-out-file={profile}"]
    subprocess.run([*callgrind, *options.split(), *command], stdout=subprocess.DEVNULL, check=True)


def read_calls(profile: Path, file: str) -> dict[int, Counter[Target]]:
    """How often each instruction of `file` reached each function."""
    calls: dict[int, Counter[Target]] = defaultdict(Counter)
    caller = callee = ""
    with profile.open(errors="replace") as lines:
        for line in lines:
            key, _, value = line.rstrip().partition("=")
            if key == "ob":
                caller = callee = value
            elif key == "cob":
                callee = value
            elif key == "calls":
                count, target = value.split()[:2]
                site = next(lines).split()[0]
                if caller == file:
                    calls[int(site, 16)][callee, int(target, 16)] += int(count)
                callee = caller
    return calls


def indirect_branches(file: str, addresses: set[int]) -> set[int]:
    """Those of `addresses` at which objdump shows a call or jump through a register."""
    pattern = r"^ *[0-9a-f]+:\s+(notrack )?(call|jmp)q?\s+\*"
    listing = subprocess.Popen(["objdump", "-d", "--no-show-raw-insn", file], stdout=subprocess.PIPE)
    lines = subprocess.run(["grep", "-E", pattern], stdin=listing.stdout, capture_output=True, text=True)
    found = re.findall(r"^ *(\w+):(?!.*%rip)", lines.stdout, re.M)
    return addresses & {int(address, 16) for address in found}


@cache
def slot_offsets(file: str) -> dict[int, set[int]]:
    """For each function in a table of `file`, its distances from the address points."""
    offsets: dict[int, set[int]] = defaultdict(set)
    for table in vtabula("list", file)["vtables"] if Path(file).is_file() else []:
        points = [point["offset"] for point in table["address_points"]]
        for slot in table["slots"]:
            before = [point for point in points if point <= slot["offset"]]
            if before and "target" in slot:
                offsets[slot["target"]].add(slot["offset"] - max(before))
    return offsets


def share(part: int, whole: int) -> str:
    return f"{part / whole:.2%}" if whole else "-"


def main() -> None:
    file = str(Path(sys.argv[2]).resolve())
    with TemporaryDirectory() as folder:
        record(sys.argv[3:], Path(folder, "profile"))
        calls = read_calls(Path(folder, "profile"), file)
    sites = {site["address"]: site for site in vtabula("calls", file)["sites"]}

    total: Counter[str] = Counter()
    faults: list[tuple[int, str]] = []
    for address in indirect_branches(file, set(calls)):
        targets, site = calls[address], sites.get(address)
        count = targets.total()
        held = [slot_offsets(where).get(function, set()) for where, function in targets]
        offsets = set.intersection(*held)
        # One instruction may serve several methods, and then has no offset.
        is_virtual = bool(offsets) or all(held) and bool(site) and site["slot_offset"] is None
        total.update(virtual=count * is_virtual, virtual_sites=is_virtual)
        if not site:
            if is_virtual:
                faults.append((count, f"missed {address:#x}"))
            continue
        is_right = is_virtual and site["slot_offset"] in {None, *offsets}
        total.update(found=count * is_virtual, found_sites=is_virtual, run=1, right=is_right)
        if not is_right:
            faults.append((count, f"not through that slot {address:#x}"))
        if site["targets"]:
            listed = {target["address"] for target in site["targets"]}
            seen = {function for where, function in targets if where == file}
            total.update(seen=len(seen), listed=len(listed & seen), typed=count)
            total.update(elsewhere=len(targets) - len(seen))
            if not listed >= seen:
                faults.append((count, f"unlisted target at {address:#x}"))
    for count, fault in sorted(faults, reverse=True)[:10]:
        print(count, fault, file=sys.stderr)

    cells = [
        Path(file).name,
        f"{total['virtual']:,}",
        share(total["found"], total["virtual"]),
        f"{total['virtual_sites']:,}",
        share(total["found_sites"], total["virtual_sites"]),
        share(total["right"], total["run"]),
        share(total["typed"], total["virtual"]),
        f"{total['seen']:,}",
        share(total["listed"], total["seen"]),
        str(total["elsewhere"]),
    ]
    print("|", " | ".join(cells), "|")
    if total["virtual"] < FEWEST_CALLS:
        sys.exit(f"{file}: the run made too few virtual calls to judge by")
    if total["found"] < LEAST_FOUND * total["virtual"]:
        sys.exit(f"{file}: too many calls were at sites that were not found")
    if total["listed"] < LEAST_LISTED * total["seen"]:
        sys.exit(f"{file}: too many targets were not listed")


if __name__ == "__main__":
    main()
