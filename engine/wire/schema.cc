#include "engine/wire/bits.h"
