#!/usr/bin/env python3
"""Holds the findings of `check` on Debian's libraries against what g++ reads in their headers.

    benches/analysis/headers.py target/release/vtabula

Needs libxerces-c-dev, librocksdb-dev and libicu-dev.
"""

import json
import re
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

LIBRARIES = {
    "xercesc": ["libxerces-c.so"],
    "rocksdb": ["librocksdb.so"],
    "unicode": ["libicuuc.so", "libicui18n.so"],
}
# For other platforms, or in need of headers that are not installed.
UNUSABLE = re.compile(
    "Windows|Win32|WinSock|MacOS|Iconv|MsgCatalog|NoThread|/Socket/|Curl|/ICU/"
    "|lua|customizable_util|utf_old|urename"
)
Finding = dict[str, Any]


@dataclass
class Class:
    ancestors: set[str] = field(default_factory=set)
    slots: list[str] = field(default_factory=list)

    def is_concrete(self) -> bool:
        return "__cxa_pure_virtual" not in self.slots


def run(*command: str | Path, folder: str | None = None) -> subprocess.CompletedProcess[str]:
    result = subprocess.run(command, capture_output=True, text=True, cwd=folder)
    if result.returncode > (command[0] != "g++"):
        sys.exit(result.stderr)
    return result


def vtabula(*arguments: str | Path) -> Any:
    return json.loads(run(sys.argv[1], *arguments, "--json").stdout)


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


def judge(library: str, classes: dict[str, Class]) -> None:
    path = Path("/usr/lib/x86_64-linux-gnu", library)
    held = {table["type"] for table in vtabula("list", path)["vtables"]}
    findings = vtabula("check", "--all", path)["findings"]
    declared = [finding for finding in findings if finding["type"] in classes]
    wrong = elsewhere = 0
    for finding in declared:
        if against := objections(finding, classes):
            is_wrong = any(other in held or other == finding["type"] for other in against)
            wrong += is_wrong
            elsewhere += not is_wrong
            verdict = "wrong" if is_wrong else "elsewhere"
            print(verdict, finding["rule"], finding["type"], against[:3], file=sys.stderr)
    print(f"| `{library}` | {len(findings)} | {len(declared)} | {wrong} | {elsewhere} |")


def main() -> None:
    print("| Library | Findings | Class in a header | Wrong | Subclass outside the file |")
    print("|---|--:|--:|--:|--:|")
    for include, libraries in LIBRARIES.items():
        headers = sorted(map(str, Path("/usr/include", include).rglob("*.h*")))
        source = "".join(f'#include "{name}"\n' for name in headers if not UNUSABLE.search(name))
        with TemporaryDirectory() as folder:
            Path(folder, "all.cpp").write_text(source)
            run("g++", "-fdump-lang-class=dump", "-c", "all.cpp", folder=folder)
            classes = read_dump(Path(folder, "dump").read_text())
        for library in libraries:
            judge(library, classes)


if __name__ == "__main__":
    main()
