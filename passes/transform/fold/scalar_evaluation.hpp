#pragma once

#include "passes/execute/scalar_evaluation.hpp"
