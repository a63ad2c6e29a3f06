"""Walks a mannequin in the world of `posed --demo`, makes it jump, and prints what happens.

usage: walk_and_jump.py [HOST:PORT]

docs/client-library.md says how to generate the modules of posed.v1.
"""

import os
import sys

import grpc  # type: ignore[import]
from posed.v1 import (  # type: ignore[import]
    asset_service_pb2, asset_service_pb2_grpc, event_pb2, stream_service_pb2,
    stream_service_pb2_grpc, world_service_pb2, world_service_pb2_grpc)

WORLD = "demo"
ACTOR = 1000 + os.getpid()  # The demo's own actors have the ids up to 200.


def apply(channel: grpc.Channel, **action: object) -> None:
    """Sends one command. A call that succeeds may still hold a command that failed."""
    request = world_service_pb2.ApplyRequest(
        world=WORLD, batch={"commands": [dict(action, actor=ACTOR)]})
    result = world_service_pb2_grpc.WorldServiceStub(channel).Apply(request).results[0]
    if result.message:
        sys.exit(result.message)


def find_joint(channel: grpc.Channel, name: str) -> int:
    request = asset_service_pb2.GetAssetRequest(name="mannequin")
    skeleton = asset_service_pb2_grpc.AssetServiceStub(channel).GetAsset(request).skeleton
    return [joint.name for joint in skeleton.joints].index(name)


def describe(event: event_pb2.Event) -> str:
    if event.kind == event_pb2.EVENT_KIND_STATE_ENTERED:
        return f"entered {event.state}"
    if event.kind == event_pb2.EVENT_KIND_STATE_LEFT:
        return f"left {event.state}"
    return str(event.payload.text) if event.kind == event_pb2.EVENT_KIND_MARKER else ""


def jump_after_three_steps(channel: grpc.Channel, head: int) -> None:
    request = stream_service_pb2.WatchRequest(world=WORLD, actors=[ACTOR], spaces=["SPACE_WORLD"])
    steps = 0
    for frame in stream_service_pb2_grpc.StreamServiceStub(channel).Watch(request):
        # A joint's matrix is 12 numbers, of which the last three are its origin.
        x, y, z = frame.actors[0].pose.world[head * 12 + 9:head * 12 + 12]
        for text in filter(None, map(describe, frame.events)):
            print(f"tick {frame.tick}: {text}, head at {x:.2f} {y:.2f} {z:.2f}")
            if text == "left jump":
                return
            if text.startswith("footstep") and (steps := steps + 1) == 3:
                apply(channel, trigger={"name": "jump"})


def main(address: str = "127.0.0.1:7470") -> None:
    with grpc.insecure_channel(address) as channel:
        head = find_joint(channel, "head")
        apply(channel, spawn={"asset": "mannequin", "root_motion": "ROOT_MOTION_MODE_APPLIED"})
        try:
            apply(channel, set_parameter={"name": "velocity_z", "number": 1.4})
            jump_after_three_steps(channel, head)
        finally:
            apply(channel, despawn={})


if __name__ == "__main__":
    try:
        main(*sys.argv[1:2])
    except grpc.RpcError as error:
        sys.exit(error.details())
