#pragma once

#include "tools/fuzz/dice.hpp"
