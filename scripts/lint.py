"""Runs the linters over the tree, or over the given files. `./dev lint` prepares the build tree.

clang-tidy takes seconds for each file, so a pass is remembered under a hash of all that could
change the verdict. The hash leaves out the checkout's path, so that clones share their passes.
"""

import argparse
import contextlib
import functools
import hashlib
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path

from layers import includes_against_the_order

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build/lint"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "posed/clang-tidy"
CACHE_LIFETIME_SECONDS = 30 * 24 * 3600

FOREIGN_FOLDERS = {
    ".cache", ".git", ".venv", "__pycache__", "build", "dist", "generated", "node_modules"}

TYPE_DEFINITION = r"(?:struct|class|enum class|enum) (\w+)(?: final)?(?: :[^;]*)? \{"
PRECOMPILED = r'-Xclang -include-pch -Xclang (?:"[^"]*"|\S+)'

CLANG_FORMAT = ["clang-format-19"]
CLANG_TIDY = ["clang-tidy-22", "--quiet", "-p", str(BUILD)]
ESLINT = [str(ROOT / "node_modules/.bin/eslint"), "--max-warnings=0", "--no-warn-ignored"]
BUF = str(ROOT / "node_modules/.bin/buf")
RELEASED_API = "tests/stored/api.binpb"
TSC = [str(ROOT / "node_modules/.bin/tsc"), "--strict", "--noEmit", "--project"]


@dataclass(frozen=True)
class Unit:
    """What the compiler takes at once: a source file, or a batch that CMake made of several."""

    path: Path
    sources: list[Path]
    command: str
    inputs: list[str]  # Itself and every file it reaches; empty if one could not be found.

    @property
    def configs(self) -> list[Path]:
        """The nearest first."""
        return [config for folder in self.sources[0].parents
                if folder.is_relative_to(ROOT) and (config := folder / ".clang-tidy").exists()]


def files_under(folder: Path) -> Iterator[Path]:
    """Walks the folder rather than asking git, since the source may come as an archive."""
    for path in sorted(folder.iterdir()):
        if path.is_symlink() or path.name in FOREIGN_FOLDERS:
            continue
        yield from files_under(path) if path.is_dir() else [path]


def is_shell_script(path: Path) -> bool:
    with path.open("rb") as file:
        return path.suffix == ".sh" or bool(re.match(rb"#!.*\b(ba)?sh\b", file.readline(100)))


def run(command: list[str], files: list[Path]) -> str:
    """Returns the tool's complaints, which are empty only if it passed."""
    if not files:
        return ""
    result = subprocess.run([*command, *map(str, files)], cwd=ROOT, text=True, errors="replace",
                            stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if result.returncode == 0:
        return ""
    output = re.sub(r"(?m)^\d+ warnings? generated\.\n", "", result.stdout)
    return f"{output}lint: {command[0]} exited with status {result.returncode}"


@functools.cache
def real_path(path: str) -> str:
    return os.path.realpath(path)


def own_sources(file: Path) -> list[Path]:
    """Returns the file, or the members of a batch, leaving out generated ones."""
    batch = file.parent.name == "Unity"
    files = map(Path, re.findall(r'#include "(.*)"', file.read_text())) if batch else [file]
    return [path for path in files if not path.is_relative_to(BUILD)]


def scan_units(jobs: int) -> dict[Path, Unit]:
    """Gives each of the build's source files the unit that compiles it."""
    entries = [entry for entry in json.loads((BUILD / "compile_commands.json").read_text())
               if own_sources(Path(entry["file"]))]
    with tempfile.NamedTemporaryFile("w", suffix=".json") as database:
        # Without the precompiled header, so that the scan reaches the files that are in it.
        json.dump([entry | {"command": re.sub(PRECOMPILED, "", entry["command"])}
                   for entry in entries], database)
        database.flush()
        # A file that fails here is left out, and clang-tidy then reports why.
        scan = subprocess.run(["clang-scan-deps-22", f"-compilation-database={database.name}",
                               "-format=experimental-full", "-j", str(jobs)],
                              capture_output=True, text=True, errors="replace")
    if not scan.stdout:
        sys.exit(f"{scan.stderr}lint: clang-scan-deps exited with status {scan.returncode}")
    inputs = {command["input-file"]: sorted(set(map(real_path, command["file-deps"])))
              for unit in json.loads(scan.stdout)["translation-units"]
              for command in unit["commands"]}
    units = [Unit(path := Path(entry["file"]), own_sources(path), entry["command"],
                  inputs.get(entry["file"], [])) for entry in entries]
    return {source: unit for unit in units for source in unit.sources}


@functools.cache
def tidy_version() -> str:
    banner = subprocess.check_output([CLANG_TIDY[0], "--version"], text=True)
    return re.sub(r"Host CPU:.*", "", banner)


@functools.cache
def digest(path: str, _modified: int) -> str:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


def cache_entry(unit: Unit) -> Path:
    # A batch's text is only the paths of its members, which are inputs themselves.
    files = [*map(str, unit.configs), *(path for path in unit.inputs if "/Unity/" not in path)]
    facts = [tidy_version(), *CLANG_TIDY, unit.command]
    facts += [f"{path} {digest(path, os.stat(path).st_mtime_ns)}" for path in files]
    checkout = re.compile(re.escape(str(ROOT)) + r"(?![\w.-])")
    text = "\n".join(sorted(checkout.sub("<root>", fact) for fact in facts))
    return CACHE / hashlib.sha256(os.fsencode(text)).hexdigest()


def remember(entry: Path) -> None:
    with contextlib.suppress(OSError):  # A read-only home costs time and nothing else.
        CACHE.mkdir(parents=True, exist_ok=True)
        entry.touch()


def forget_unused_passes() -> None:
    with contextlib.suppress(OSError):
        for entry in CACHE.iterdir():
            if time.time() - entry.stat().st_mtime > CACHE_LIFETIME_SECONDS:
                entry.unlink()


def passed_before(unit: Unit) -> bool:
    entry = cache_entry(unit)
    if found := entry.exists():
        remember(entry)
    return found


def tidy(unit: Unit) -> str:
    entry = cache_entry(unit)
    complaints = run([*CLANG_TIDY, f"--config-file={unit.configs[0]}"], [unit.path])
    if not complaints and unit.inputs and entry == cache_entry(unit):  # Unless edited meanwhile.
        remember(entry)
    return complaints


def units_to_check(files: list[Path], units: dict[Path, Unit]) -> list[Unit]:
    """Returns the units of the source files, and for each header one that includes it."""
    chosen = list({units[path].path: units[path] for path in files if path in units}.values())
    for header in (path for path in files if path.suffix == ".h"):
        users = [unit for unit in units.values() if str(header) in unit.inputs]
        if users and not any(unit in chosen for unit in users):
            chosen.append(min(users, key=lambda unit: len(unit.inputs)))
    return chosen


def typescript_projects(files: list[Path]) -> list[Path]:
    """Returns the tsconfig.json of each workspace that holds one of the files. Tests have none."""
    return sorted({config for path in files for folder in path.parents
                   if folder.is_relative_to(ROOT / "client")
                   and (config := folder / "tsconfig.json").exists()})


def types_defined_twice(files: list[Path]) -> str:
    """The linker takes two types of one name for one, and says nothing."""
    homes: dict[str, Path] = {}
    complaints = []
    for path in files:
        namespaces: list[str] = []  # An unnamed one is "".
        for line in path.read_text().splitlines():
            if opened := re.match(r"namespace ?([\w:]*) \{$", line):
                namespaces.append(opened[1])
            elif line.startswith("}  // namespace"):
                del namespaces[-1:]
            elif all(namespaces) and (defined := re.match(TYPE_DEFINITION, line)):
                name = "::".join([*namespaces, defined[1]])
                if homes.setdefault(name, path) != path:
                    complaints.append(f"{path}: error: {name} is also defined in {homes[name]}")
    return "\n".join(complaints)


def plan(files: list[Path], jobs: int) -> list[Callable[[], str]]:
    """Returns the checks that the files need, the slowest first."""
    cpp = [path for path in files if path.suffix in (".cc", ".h")]
    python = [path for path in files if path.suffix == ".py"]
    scripts = [path for path in files if path.suffix in (".ts", ".js", ".mjs")]
    protos = [ROOT / "proto"] if any(path.suffix == ".proto" for path in files) else []
    units = scan_units(jobs) if cpp else {}
    chosen = units_to_check(cpp, units)
    stale = sorted((u for u in chosen if not passed_before(u)), key=lambda u: -len(u.inputs))
    print(f"lint: clang-tidy has {len(stale)} units to check; "
          f"{len(chosen) - len(stale)} passed before", flush=True)
    unbuilt = [f"{path}: error: no CMake target builds this file"
               for path in cpp if path.suffix == ".cc" and path not in units]
    return [
        *(functools.partial(tidy, unit) for unit in stale),
        lambda: run(ESLINT, scripts),
        *(functools.partial(run, TSC, [project]) for project in typescript_projects(scripts)),
        lambda: run(["mypy", "--strict", f"--cache-dir={CACHE.parent}/mypy"], python),
        lambda: run(["flake8", "--max-line-length=100"], python),
        lambda: run([*CLANG_FORMAT, "--dry-run", "--Werror"], formatted(files)),
        lambda: run(["shellcheck"], [path for path in files if is_shell_script(path)]),
        lambda: "\n".join(unbuilt),
        lambda: types_defined_twice(cpp),
        lambda: includes_against_the_order(ROOT, cpp),
        lambda: run([BUF, "lint"], protos),
        lambda: run([BUF, "breaking", "--against", RELEASED_API], protos),
    ]


def formatted(files: list[Path]) -> list[Path]:
    return [path for path in files if path.suffix in (".cc", ".h", ".proto")]


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev lint", description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, default=[ROOT], help="files or folders")
    parser.add_argument("--format", action="store_true", help="only mend the layout, in place")
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()

    files: list[Path] = []
    for path in arguments.paths:
        if not path.exists():
            parser.error(f"there is no file '{path}'")
        files += files_under(path.resolve()) if path.is_dir() else [path.resolve()]

    if arguments.format:
        complaints = run([*CLANG_FORMAT, "-i"], formatted(files))
        print(complaints, end="\n" if complaints else "")
        return 1 if complaints else 0

    failures = 0
    pool = ThreadPoolExecutor(arguments.jobs)
    try:
        for done in as_completed([pool.submit(check) for check in plan(files, arguments.jobs)]):
            if complaints := done.result():
                print(complaints, flush=True)
                failures += 1
    finally:
        pool.shutdown(cancel_futures=True)  # So that Ctrl-C does not wait for the queue.
    forget_unused_passes()
    print(f"lint: {failures} of the checks failed" if failures else "lint: passed")
    return 1 if failures else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except FileNotFoundError as error:
        sys.exit(f"lint: cannot find {error.filename}")
    except KeyboardInterrupt:
        sys.exit(130)
