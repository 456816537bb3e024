// For `throw Refusal(RuleId::Usage, message, fix, location)`.
#pragma once

#include "diagnostics/rules.hpp"
#include "support/refusal.hpp"
