#pragma once

#include <bitset>
#include <filesystem>

// All that the code asks of Linux beyond POSIX. A port replaces linux.cpp.
namespace pinnate {

// The running program's file.
std::filesystem::path program_path();

using CoreSet = std::bitset<1024>;

// The cores that this thread may run on, by their numbers.
CoreSet allowed_cores();

} // namespace pinnate
