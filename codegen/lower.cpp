#include "codegen/lower.hpp"
