#!/usr/bin/env python3
"""Profiles programs, and prints what `calls` makes of them as rows of a table.

    benches/calls/profiles.py VTABULA programs PROGRAM_BENCH [NAME...]
    benches/calls/profiles.py VTABULA orders ORDERS
    benches/calls/profiles.py VTABULA order-times ORDERS
    benches/calls/profiles.py VTABULA targets FILE COMMAND...

`programs` profiles the five whole programs on boxes; benches/programs/run measures them.
`orders` profiles orders.cpp, and `order-times` measures it.
`targets` holds the targets that perf's samples give against those that callgrind counts.
"""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

sys.path.append(str(Path(__file__).parents[1] / "analysis"))
from speed import medians

PROGRAMS = ["market", "tracer", "network-5000", "network-50000", "network-500000", "broad-phase", "mixer-32"]
ORDERS = [("sorted", 30_000), ("ABC", 30_000), ("AABB", 30_000), ("AABBCC", 30_000)]
ORDERS += [("random", objects) for objects in (300, 1000, 2000, 30_000)]
PROFILED_CALLS = 3_000_000
TIMED_CALLS = 30_000_000

CALLGRIND = "valgrind -q --tool=callgrind --dump-instr=yes --branch-sim=yes --callgrind-out-file={}"
PERF_CHAINS = "perf record -q -N -e cpu-clock -F 10000 -g -o {}"
PERF_STACKS = f"{PERF_CHAINS} --call-graph dwarf,1024"
REPEAT = ["sh", "-c", 'for run in $(seq 20); do "$@"; done', "sh"]


def sites(vtabula: str, file: str, profiler: str, command: list[str]) -> Any:
    with TemporaryDirectory() as folder:
        profile = str(Path(folder, "profile"))
        record = [word.format(profile) for word in profiler.split()]
        subprocess.run([*record, *command], stdout=subprocess.DEVNULL, check=True)
        calls = [vtabula, "calls", file, "--profile", profile, "--json"]
        return json.loads(subprocess.run(calls, capture_output=True, check=True).stdout)["sites"]


def advice(site: Any) -> str:
    return f"`{site['advice']['kind']}`, {site['advice']['saving']:.1%}"


def row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def programs(vtabula: str, program: str, *names: str) -> None:
    for name in names or PROGRAMS:
        command = [program, name, "boxes"]
        tops = [sites(vtabula, program, profiler, command)[0] for profiler in (CALLGRIND, PERF_STACKS)]
        places = {f"`{top['interface']}::{top['method']}` in `{top['function']}`" for top in tops}
        row(name, " and ".join(places), *map(advice, tops))


def orders(vtabula: str, program: str) -> None:
    for order, objects in ORDERS:
        command = [program, order, str(objects), str(PROFILED_CALLS)]
        row(order, f"{objects:,}", advice(sites(vtabula, program, CALLGRIND, command)[0]))


def order_times(_vtabula: str, program: str) -> None:
    commands = [[program, order, str(objects), str(TIMED_CALLS)] for order, objects in ORDERS]
    for (order, objects), time in zip(ORDERS, medians(commands, rounds=5)):
        row(order, f"{objects:,}", f"{time.seconds / TIMED_CALLS * 1e9:.1f} ns")


def targets(vtabula: str, file: str, *command: str) -> None:
    def pairs(profiler: str, command: list[str]) -> dict[tuple[int, int], int]:
        """For each site and target, its samples."""
        found = sites(vtabula, file, profiler, command)
        return {(site["address"], it["address"]): it["samples"] for site in found for it in site["targets"]}

    counted = pairs(CALLGRIND, [*command])
    for name, profiler in [("--call-graph dwarf,1024", PERF_STACKS), ("-g", PERF_CHAINS)]:
        sampled = pairs(profiler, [*REPEAT, *command])
        right = sum(samples for pair, samples in sampled.items() if pair in counted)
        row(Path(file).name, f"`{name}`", f"{sum(sampled.values()):,}", f"{right:,}")


if __name__ == "__main__":
    parts = {"programs": programs, "orders": orders, "order-times": order_times, "targets": targets}
    if len(sys.argv) < 4 or sys.argv[2] not in parts:
        sys.exit(__doc__)
    parts[sys.argv[2]](sys.argv[1], *sys.argv[3:])
