#pragma once

// How the engine reports a mistake in its input. Training that diverges or runs out of time is no error: see Ending.

#include <stdexcept>
#include <string>

namespace pinnate {

// A place in a file.
struct Location {
    std::string file;
    int line = 0;   // from 1; 0 when the whole file is meant
    int column = 0; // from 1, in characters
    // For a mistake that spans part of a formula: how many characters, and two lines that show it underlined.
    int length = 0;
    std::string excerpt;
};

// Something that the user can mend: a mistake in a problem, an option or a file. Any other exception is our failure.
class InputError : public std::runtime_error {
public:
    explicit InputError(const std::string& reason, Location location = {});

    [[nodiscard]] const Location& location() const { return m_location; }
    // what() without its "file:line:column: " prefix.
    [[nodiscard]] const std::string& reason() const { return m_reason; }

private:
    std::string m_reason;
    Location m_location;
};

} // namespace pinnate
