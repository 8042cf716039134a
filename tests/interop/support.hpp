#pragma once

#include "api/support.hpp"

/// Whether a text has a part. A check that fails prints the text.
inline bool mentions(const std::string& text, const std::string& part) {
    if (text.find(part) != std::string::npos) return true;
    MESSAGE(text);
    return false;
}
