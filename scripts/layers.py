"""Holds the C++ includes to one direction. docs/architecture.md gives the reasons."""

import re
from pathlib import Path

# Each folder, and those just beneath it. It may also include all that they may.
BENEATH: dict[str, list[str]] = {
    "engine/core": [],
    "engine/asset": ["engine/core"],
    "engine/format": ["engine/asset"],
    "engine/demo": ["engine/format"],
    "engine/pose": ["engine/asset"],
    "engine/wire": ["engine/pose"],
    "engine/matching": ["engine/pose"],
    "engine/graph": ["engine/matching"],
    "engine/world": ["engine/graph"],
    "engine/record": ["engine/world"],

    "posed/v1": ["google/protobuf"],
    "proto/token": ["engine/core"],
    "proto/convert": ["engine/world", "posed/v1"],

    "server/host": ["engine/record", "boost/asio"],
    "server/store": ["server/host", "engine/format"],
    "server/stream": ["server/host", "engine/wire"],
    "server/access": ["server/host", "proto/token"],
    "server/http": ["server/access", "proto/convert", "grpc"],
    "server/ops": ["server/http", "server/store", "server/stream"],
    "server/cluster": ["server/access", "server/store", "proto/convert", "grpc"],
    "server/rpc": ["server/cluster", "server/ops"],
    "server": ["server/rpc", "engine/demo"],

    "client/lib/include": ["posed/v1"],
    "client/examples": ["client/lib/include"],
    "client/lib": ["client/lib/include", "engine/wire", "grpc"],
    "client/cli": ["client/lib/include", "engine/demo", "engine/record", "proto/convert",
                   "proto/token"],
}

# What an include that starts so counts as, where that is not its own folder.
STANDS_FOR = {
    "posed/client/": "client/lib/include",
    "google/protobuf/": "google/protobuf",
    "grpc/": "grpc",
    "grpcpp/": "grpc",
    "boost/asio/": "boost/asio",
}


def layer_of(path: str) -> str | None:
    """Returns None for a file that is in none, such as a test or a system header."""
    if path.endswith(".grpc.pb.h"):
        return "grpc"
    for start, layer in STANDS_FOR.items():
        if path.startswith(start):
            return layer
    layers = [layer for layer in BENEATH if path.startswith(layer + "/")]
    return max(layers, key=len) if layers else None


def reach(layer: str) -> set[str]:
    return {layer}.union(*map(reach, BENEATH.get(layer, [])))


def includes_against_the_order(root: Path, files: list[Path]) -> str:
    complaints = []
    for path in files:
        name = path.relative_to(root).as_posix()
        if name.startswith("tests/"):
            continue
        if (layer := layer_of(name)) is None:
            complaints.append(f"{name}: error: scripts/layers.py has no place for its folder")
            continue
        for header in re.findall(r'(?m)^#include ["<](.*)[">]', path.read_text()):
            if header.startswith("tests/") or (layer_of(header) or layer) not in reach(layer):
                complaints.append(f"{name}: error: {layer} may not include {header}")
    return "\n".join(complaints)
