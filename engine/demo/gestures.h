// What the mannequin does from a stand. Each motion begins and ends in the idle's first pose.

#pragma once

#include <string>

#include "engine/demo/take.h"

namespace posed::demo {

Take Idle();
Take Jump();
Take WaveHello();
Take Attack();

// One pose, which looks `yaw` degrees to the left and `pitch` degrees up.
Take Aim(std::string name, double yaw, double pitch);

}  // namespace posed::demo
