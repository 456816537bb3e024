#pragma once

#include "ir/stage_rules.hpp"
