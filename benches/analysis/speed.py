#!/usr/bin/env python3
"""Times commands against each other, in rounds of random order.

    benches/analysis/speed.py ROUNDS 'COMMAND' 'COMMAND'...
"""

import os
import random
import shlex
import sys
import time
from statistics import median
from typing import NamedTuple


class Sample(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def sample(words: list[str]) -> Sample:
    silence = [(os.POSIX_SPAWN_OPEN, output, os.devnull, os.O_WRONLY, 0) for output in (1, 2)]
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawnp(words[0], words, os.environ, file_actions=silence), 0)
    seconds = time.perf_counter() - start
    cpu_seconds = usage.ru_utime + usage.ru_stime
    # A status of 1 is a finding. abidiff has one bit for each kind, from 4 up.
    if os.waitstatus_to_exitcode(status) not in (0, 1, 4, 12):
        sys.exit(f"{shlex.join(words)} failed")
    return Sample(seconds, cpu_seconds, usage.ru_maxrss / 1024)


def medians(commands: list[list[str]], rounds: int) -> list[Sample]:
    samples: list[list[Sample]] = [[] for _ in commands]
    for _ in range(rounds):
        for index in random.sample(range(len(commands)), len(commands)):
            samples[index].append(sample(commands[index]))
    return [Sample(*map(median, zip(*taken))) for taken in samples]


def main() -> None:
    rounds, commands = int(sys.argv[1]), sys.argv[2:]
    print("| Command | Seconds | CPU seconds | Peak MiB |\n|---|--:|--:|--:|")
    for command, it in zip(commands, medians(list(map(shlex.split, commands)), rounds)):
        print(f"| `{command}` | {it.seconds:.3f} | {it.cpu_seconds:.3f} | {it.megabytes:.0f} |")


if __name__ == "__main__":
    main()
