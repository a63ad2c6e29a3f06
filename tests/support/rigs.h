// Small characters, made by hand or from a seed.

#pragma once

#include <initializer_list>
#include <memory>
#include <random>
#include <string>
#include <utility>

#include "engine/core/trig.h"
#include "engine/graph/character.h"

namespace posed::test {

// Angles in degrees.
inline Quat Rx(double angle) { return AxisAngle(kAxisX, Radians(angle)); }
inline Quat Ry(double angle) { return AxisAngle(kAxisY, Radians(angle)); }
inline Quat Rz(double angle) { return AxisAngle(kAxisZ, Radians(angle)); }

enum StickJoint { kRoot, kArm, kHand, kLeg };

// "root"; "arm" 1 m above it, with "hand" 1 m above that; and "leg" 1 m to the root's left. The
// hand has the curves "grip" and "point", at rest 0 and 0.5.
std::shared_ptr<const Skeleton> Stick();

// Linear tracks of the stick's joints, from pairs of seconds and value.
Track Moves(int joint, std::initializer_list<std::pair<double, Vec3>> keys);
Track Turns(int joint, std::initializer_list<std::pair<double, Quat>> keys);
Track Scales(int joint, std::initializer_list<std::pair<double, Vec3>> keys);

// It lasts until its last key.
Clip MakeClip(std::string name, std::vector<Track> tracks);

std::shared_ptr<const Character> StickCharacter(std::vector<Clip> clips);

float Uniform(std::mt19937& random, float low, float high);
Vec3 RandomVector(std::mt19937& random, float size);

// Joints in a shuffled order, and clips that between them use every kind of track and encoding.
// With `scaled`, scales are uneven and some negative.
SourceAsset RandomAsset(std::mt19937& random, int joints, int clips, bool scaled);

}  // namespace posed::test
