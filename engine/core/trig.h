// Functions that give the same bits on every machine, which libm does not promise. Angles are
// in radians, and results are good to about 1e-15.

#pragma once

namespace posed {

inline constexpr double kPi = 3.14159265358979323846;

constexpr double Radians(double degrees) { return degrees * (kPi / 180); }
constexpr double Degrees(double radians) { return radians * (180 / kPi); }

// `angle` must be finite.
double Sin(double angle);
double Cos(double angle);

// In [-pi, pi], and 0 at the origin.
double Atan2(double y, double x);

// `cosine` is clamped to [-1, 1].
double Acos(double cosine);

// e to the power `x`, which is from -700 to 700.
double Exp(double x);

}  // namespace posed
