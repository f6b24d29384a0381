#pragma once

#include "train/setup.hpp"

// What is carried round a ring at a constant speed stands still in a frame that moves with it, however many laps it
// makes. Networks are given that frame.
namespace pinnate {

// That speed along a coordinate, as a formula of the parameters. It is 0 unless the coordinate is exactly periodic, no
// equation names it, and all that have a time derivative share the speed.
Expr drift_speed(const Setup& setup, int axis);

// unit_coordinate(), in the moving frame.
Expr drifting_coordinate(const Setup& setup, const Box& box, int axis);

} // namespace pinnate
