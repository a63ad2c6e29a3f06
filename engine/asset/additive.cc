#include "engine/asset/additive.h"
