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
    status: int


def sample(command: str) -> Sample:
    words = shlex.split(command)
    silence = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawnp(words[0], words, os.environ, file_actions=silence), 0)
    seconds = time.perf_counter() - start
    cpu_seconds = usage.ru_utime + usage.ru_stime
    return Sample(seconds, cpu_seconds, usage.ru_maxrss / 1024, os.waitstatus_to_exitcode(status))


def main() -> None:
    rounds, commands = int(sys.argv[1]), sys.argv[2:]
    samples: dict[str, list[Sample]] = {command: [] for command in commands}
    for _ in range(rounds):
        for command in random.sample(commands, len(commands)):
            samples[command].append(sample(command))
    print("| Command | Seconds | CPU seconds | Peak MiB | Status |\n|---|--:|--:|--:|--:|")
    for command, taken in samples.items():
        seconds, cpu_seconds, megabytes, status = map(median, zip(*taken))
        print(f"| `{command}` | {seconds:.3f} | {cpu_seconds:.3f} | {megabytes:.0f} | {status:.0f} |")


if __name__ == "__main__":
    main()
