// What the mannequin does from a stand. Each begins and ends in the first pose of the idle.

#pragma once

#include "engine/demo/take.h"

namespace posed::demo {

Take Idle();
Take Jump();
Take WaveHello();
Take Attack();

}  // namespace posed::demo
