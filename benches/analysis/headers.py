#!/usr/bin/env python3
"""Holds what the commands say of a library against what g++ reads in its headers.

    benches/analysis/headers.py VTABULA INCLUDE_FOLDER 'GLOB...' LIBRARY...

The headers that match a glob are compiled together, less those that g++ refuses. CXXFLAGS may add
flags. A library may be for any system. Each disagreement goes to standard error.
"""

import json
import os
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

Finding = Table = dict[str, Any]


@dataclass
class Class:
    ancestors: set[str] = field(default_factory=set)
    slots: list[str] = field(default_factory=list)

    def is_concrete(self) -> bool:
        return "__cxa_pure_virtual" not in self.slots

    def primary_functions(self) -> list[str]:
        """The slots from the first address point on, with any further tables."""
        return self.slots[next(at for at, slot in enumerate(self.slots) if slot.startswith("(& ")) + 1 :]

    def has_one_vptr(self) -> bool:
        return sum(slot.startswith("(& ") for slot in self.slots) == 1


def vtabula(*arguments: str) -> Any:
    result = subprocess.run([sys.argv[1], *arguments, "--json"], capture_output=True, text=True)
    if result.returncode > 1:
        sys.exit(result.stderr)
    return json.loads(result.stdout)


def dump_classes(include: Path, globs: list[str]) -> str:
    headers = sorted(header for glob in globs for header in include.glob(glob))
    if not headers:
        sys.exit(f"no header in {include} matches {' '.join(globs)}")
    with TemporaryDirectory() as folder:
        flags = ["-fsyntax-only", "-fdump-lang-class=dump", "-w", "-fPIC", f"-I{include}"]
        command = ["g++", *flags, *os.environ.get("CXXFLAGS", "").split(), "all.cpp"]
        while True:
            Path(folder, "all.cpp").write_text("".join(f'#include "{it}"\n' for it in headers))
            result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
            if result.returncode == 0:
                return Path(folder, "dump").read_text()
            refused = {int(line) - 1 for line in re.findall(r"all\.cpp:(\d+)", result.stderr)}
            if not refused:
                sys.exit(result.stderr)
            headers = [header for line, header in enumerate(headers) if line not in refused]


def read_dump(dump: str) -> dict[str, Class]:
    classes: dict[str, Class] = {}
    for block in dump.split("\n\n"):
        title, _, body = block.partition("\n")
        if title.startswith("Vtable for "):
            slots = re.findall(r"^\d+ +(?:\(int \(\*\)\(\.\.\.\)\))?(.*)$", body, re.M)
            classes.setdefault(title.removeprefix("Vtable for "), Class()).slots = slots
        elif title.startswith("Class "):
            ancestors = re.findall(r"^(\S.*) \(0x", body, re.M)[1:]
            classes.setdefault(title.removeprefix("Class "), Class()).ancestors = set(ancestors)
    return classes


def objections(finding: Finding, classes: dict[str, Class]) -> list[str]:
    """The classes in the headers that speak against a finding."""
    name = finding["type"]
    below = {other: facts for other, facts in classes.items() if name in facts.ancestors}
    if not classes[name].slots:
        return [name]
    match finding["rule"]:
        case "could-be-final":
            return list(below)
        case "single-implementor":
            others = (other for other, facts in below.items() if facts.is_concrete())
            return [other for other in others if f"`{other}`" not in finding["message"]]
        case "method-could-be-final" | "shared-slot":
            # The dump gives no parameters, so overloads are counted.
            plain = (re.sub(r"(\[abi:\w+\])?\(.*", "", method) for method in finding["methods"])
            methods = Counter(plain)
            return [
                other
                for other, facts in below.items()
                if facts.is_concrete() and methods - Counter(facts.slots)
            ]
    return []


def plain(function: str) -> str:
    """A function as the dump names it: without parameters, template arguments and ABI tags."""
    function = re.sub(r"\[abi:\w+\]| \[with .*|(?<=operator).*", "", function)
    while (shorter := re.sub(r"<[^<>]*>", "", function)) != function:
        function = shorter
    return re.sub(r"__(1|cxx11)::", "", function.partition("(")[0])


def itanium_faults(table: Table, facts: Class) -> Iterator[str]:
    if len(table["slots"]) != len(facts.slots):
        yield f"{len(table['slots'])} entries, not {len(facts.slots)}" + " (in doubt)" * table["end_in_doubt"]
        return
    for slot, entry in zip(table["slots"], facts.slots):
        if (slot["kind"] == "pure") != (entry == "__cxa_pure_virtual") and slot["name"]:
            yield f"{slot['kind']} for {entry}"
        if slot["kind"] != "method" or "::" not in entry or "_ZT" in entry or "<" in entry or "~" in entry:
            continue
        owner = plain(entry).rpartition("::")[0]
        if slot["name"] and plain(slot["name"]) != plain(entry):
            yield f"{slot['name']} for {entry}"
        if slot["origin"] and (slot["origin"] == "inherited") != (owner != table["type"]):
            yield f"{entry} is marked {slot['origin']}"
        if plain(slot.get("inherited_from", owner)) != owner:
            yield f"{entry} is marked as from {slot['inherited_from']}"


def msvc_faults(table: Table, facts: Class) -> Iterator[str]:
    """Microsoft's order differs, and it has one slot for the destructor where the dump has two."""
    entries = facts.primary_functions()
    count = len(entries) - any("~" in entry or entry == "0" for entry in entries)
    # A pure destructor looks like two pure methods.
    may_be_pure = count == len(entries) and entries.count("__cxa_pure_virtual") >= 2
    if len(table["slots"]) not in (count, count - may_be_pure):
        yield f"{len(table['slots'])} slots, not {count}" + " (in doubt)" * table["end_in_doubt"]
    names = [plain(it["name"]) for it in table["slots"] if it["name"] and it["kind"] == "method"]
    yield from (f"{name} is no method of it" for name in Counter(names) - Counter(map(plain, entries)))


def site_faults(site: dict[str, Any], facts: Class, width: int) -> Iterator[str]:
    entry = "".join(facts.primary_functions()[site["slot_offset"] // width :][:1])
    if not entry or "::" in entry and "~" not in entry and not plain(entry).endswith(plain(site["method"])):
        yield f"the call at {site['address']:#x} is to {site['method']}, not {entry or 'a slot of it'}"


def judge(library: str, classes: dict[str, Class]) -> None:
    model = vtabula("list", library)
    (file,) = model["files"]
    counts: Counter[str] = Counter()

    def note(what: str, name: str, faults: list[str]) -> None:
        counts.update({what: 1, f"wrong {what}": bool(faults)})
        print(*(f"{name}: {fault}\n" for fault in faults[:2]), sep="", end="", file=sys.stderr)

    dynamic = {name: facts for name, facts in classes.items() if any("(& " in it for it in facts.slots)}
    for table in model["vtables"]:
        facts = dynamic.get(table["type"])
        if facts and not table["construction"] and (table["abi"] != "msvc" or facts.has_one_vptr()):
            faults = msvc_faults if table["abi"] == "msvc" else itanium_faults
            note("tables", table["type"], list(faults(table, facts)))
    for site in vtabula("calls", library)["sites"] if file["format"] != "pe" else []:
        if site["interface"] in dynamic and site["method"]:
            facts = dynamic[site["interface"]]
            note("calls", site["interface"], list(site_faults(site, facts, file["pointer_size"])))
    held = {table["type"] for table in model["vtables"]}
    for finding in vtabula("check", "--all", library)["findings"]:
        if finding["type"] in classes:
            # A subclass that only the headers have is no fault of a finding about this file.
            against = [it for it in objections(finding, classes) if it in held or it == finding["type"]]
            note("findings", finding["type"], [f"{finding['rule']}, despite {it}" for it in against])
    cells = [f"{counts[kind + what]:,}" for what in ("tables", "calls", "findings") for kind in ("", "wrong ")]
    print(f"| `{Path(library).name}` |", " | ".join(cells), "|")


def main() -> None:
    classes = read_dump(dump_classes(Path(sys.argv[2]).resolve(), sys.argv[3].split()))
    print("| Library | Tables | Wrong | Calls | Wrong | Findings | Wrong |")
    for library in sys.argv[4:]:
        judge(library, classes)


if __name__ == "__main__":
    main()
