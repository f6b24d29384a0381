#pragma once

#include "train/setup.hpp"

// Fourier series on a box twice as long as the problem's, which converge as fast inside it as a periodic one would.
// A longer series holds every shorter one, so a fit loses nothing by growing.
namespace pinnate::inverse {

// Frequencies along `axes`, each scaled to [-1, 1], out to `reach` steps of the lattice. Of two opposite ones, one.
Columns harmonics(const Setup& setup, std::span<const int> axes, double reach);

// A sine and a cosine of each harmonic, under a last layer of zeros.
Model harmonic_model(const Setup& setup, double reach);

} // namespace pinnate::inverse
