#pragma once

#include "expression/expr.hpp"

#include <optional>

namespace pinnate {

// A complex formula as two real ones. Arithmetic on real values gives the very formulas that Expr's would.
struct Complex {
    Expr re;
    Expr im;

    [[nodiscard]] bool is_real() const { return is_constant(im, 0); }
};

Complex operator+(const Complex& a, const Complex& b);
Complex operator-(const Complex& a, const Complex& b);
Complex operator*(const Complex& a, const Complex& b);
Complex operator/(const Complex& a, const Complex& b);
Complex operator-(const Complex& a);
Complex power(const Complex& base, const Complex& exponent);

// The principal value of a function of one operand, if it has a complex form.
std::optional<Complex> complex_function(Op op, const Complex& z);

} // namespace pinnate
