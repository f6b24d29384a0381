#include "expression/tape.hpp"

#include "expression/calculus.hpp"
#include "expression/functions.hpp"

#include <pinnate/formula.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>
#include <unordered_map>
#include <utility>

namespace pinnate {
namespace {

// A fixed width lets the compiler unroll and vectorise each instruction, and keeps the registers in the first cache.
constexpr std::size_t lanes = 16;

struct alignas(64) Register {
    std::array<double, lanes> lane;
};

struct Instruction {
    Op op = Op::Constant; // Input for every leaf that is read
    int result = 0;
    std::array<int, 3> operands{}; // registers; for Input, the first is the input's position
    int output = -1;               // where the result is written as well
    Expr part;
};

Expr power_by_squaring(const Expr& base, int exponent) {
    if (exponent == 1) {
        return base;
    }
    const Expr root = power_by_squaring(base, exponent / 2);
    return exponent % 2 == 0 ? root * root : root * root * base;
}

// Products, and at most one square root, in place of a call to pow.
std::optional<Expr> cheaper_power(const Expr& expr) {
    constexpr double highest = 16;
    if (expr->op != Op::Power || expr->operands[1]->op != Op::Constant) {
        return {};
    }
    const Expr& base = expr->operands[0];
    const double size = std::abs(expr->operands[1]->value);
    if (size > highest || 2 * size != std::round(2 * size)) {
        return {};
    }
    const int whole = static_cast<int>(size);
    const Expr product = (whole > 0 ? power_by_squaring(base, whole) : 1) * (size > whole ? call(Op::Sqrt, {base}) : 1);
    return expr->operands[1]->value > 0 ? product : 1 / product;
}

// Lists instructions whose operands are the positions of earlier ones.
struct Compiler {
    std::vector<Instruction> instructions;
    std::vector<Expr> inputs;
    std::unordered_map<Expr, int> positions;

    int emit(const Expr& expr) {
        if (const auto known = positions.find(expr); known != positions.end()) {
            return known->second;
        }
        const std::optional<Expr> cheaper = cheaper_power(expr);
        const int position = cheaper ? emit(*cheaper) : append(expr);
        positions.emplace(expr, position);
        return position;
    }

    int append(const Expr& expr) {
        if (expr->op == Op::Diff || expr->op == Op::Delta) {
            throw std::logic_error("A formula must be expanded before it is compiled.");
        }
        Instruction instruction{.op = expr->op, .part = expr};
        if (expr->operands.empty() && expr->op != Op::Constant) {
            instruction.op = Op::Input;
            instruction.operands[0] = static_cast<int>(inputs.size());
            inputs.push_back(expr);
        }
        for (std::size_t i = 0; i < expr->operands.size(); ++i) {
            instruction.operands.at(i) = emit(expr->operands[i]);
        }
        instructions.push_back(std::move(instruction));
        return static_cast<int>(instructions.size()) - 1;
    }
};

std::span<int> operands_of(Instruction& instruction) {
    return {instruction.operands.data(), instruction.part->operands.size()};
}

// Turns positions into registers, each free again after its last reader, and returns how many there are.
int assign_registers(std::vector<Instruction>& instructions) {
    std::vector<int> readers(instructions.size());
    for (Instruction& instruction : instructions) {
        for (const int position : operands_of(instruction)) {
            ++readers[position];
        }
    }
    int count = 0;
    std::vector<int> spare;
    for (std::size_t i = 0; i < instructions.size(); ++i) {
        if (spare.empty()) {
            spare.push_back(count++);
        }
        instructions[i].result = spare.back();
        if (readers[i] > 0) {
            spare.pop_back();
        }
        for (int& operand : operands_of(instructions[i])) {
            const int position = std::exchange(operand, instructions[operand].result);
            if (--readers[position] == 0) {
                spare.push_back(operand);
            }
        }
    }
    return count;
}

template <typename Function>
void sweep(double* __restrict result, Function function) {
#pragma GCC ivdep
#pragma GCC unroll 8
    for (std::size_t i = 0; i < lanes; ++i) {
        result[i] = function(i);
    }
}

void load(double* result, const TapeInput& input, std::size_t first, std::size_t count) {
    const double* values = input.values + first * input.stride;
    if (input.stride == 0) {
        sweep(result, [value = *values](std::size_t) { return value; });
    } else if (input.stride == 1 && count == lanes) {
        sweep(result, [&](std::size_t i) { return values[i]; });
    } else {
        sweep(result, [&](std::size_t i) { return values[std::min(i, count - 1) * input.stride]; });
    }
}

// Neighbours often have equal arguments, such as a parameter or a fixed time, and then share one call.
void call_each(const Node& node, double* result, const double* a, const double* b, const double* c, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) {
        if (i > 0 && a[i] == a[i - 1] && b[i] == b[i - 1] && c[i] == c[i - 1] && a[i] != 0) {
            result[i] = result[i - 1];
        } else if (node.op == Op::Lookup) {
            const std::array arguments{a[i], b[i], c[i]};
            result[i] = compute_value(node, std::span<const double>(arguments));
        } else {
            result[i] = compute_value(node.op, a[i], b[i]);
        }
    }
}

void compute(const Instruction& instruction, Register* registers, std::size_t count) {
    double* result = registers[instruction.result].lane.data();
    const double* a = registers[instruction.operands[0]].lane.data();
    const double* b = registers[instruction.operands[1]].lane.data();
    const double* c = registers[instruction.operands[2]].lane.data();
    switch (instruction.op) {
    case Op::Constant:
        return sweep(result, [value = instruction.part->value](std::size_t) { return value; });
    case Op::Add:
        return sweep(result, [=](std::size_t i) { return a[i] + b[i]; });
    case Op::Subtract:
        return sweep(result, [=](std::size_t i) { return a[i] - b[i]; });
    case Op::Multiply:
        return sweep(result, [=](std::size_t i) { return a[i] * b[i]; });
    case Op::Divide:
        return sweep(result, [=](std::size_t i) { return a[i] / b[i]; });
    case Op::Negate:
        return sweep(result, [=](std::size_t i) { return -a[i]; });
    case Op::Less:
        return sweep(result, [=](std::size_t i) { return a[i] < b[i] ? 1.0 : 0.0; });
    case Op::If:
        return sweep(result, [=](std::size_t i) { return a[i] != 0 ? b[i] : c[i]; });
    default:
        return call_each(*instruction.part, result, a, instruction.part->operands.size() > 1 ? b : a,
                         instruction.part->operands.size() > 2 ? c : a, count);
    }
}

} // namespace

struct Tape::Program {
    std::vector<Expr> inputs;
    std::vector<Instruction> instructions;
    std::vector<std::pair<int, int>> repeats; // an output, and the earlier one that it equals
    std::size_t register_count = 0;
};

Tape::Tape(std::span<const Expr> outputs) {
    Compiler compiler;
    Program program;
    for (int output = 0; output < std::ssize(outputs); ++output) {
        const int position = compiler.emit(outputs[output]);
        if (int& written_to = compiler.instructions[position].output; written_to < 0) {
            written_to = output;
        } else {
            program.repeats.emplace_back(output, written_to);
        }
    }
    program.register_count = assign_registers(compiler.instructions);
    program.inputs = std::move(compiler.inputs);
    program.instructions = std::move(compiler.instructions);
    m_program = std::make_shared<const Program>(std::move(program));
}

const std::vector<Expr>& Tape::inputs() const {
    static const std::vector<Expr> none;
    return m_program ? m_program->inputs : none;
}

void Tape::run(std::span<const TapeInput> inputs, std::size_t count, std::span<double* const> outputs) const {
    if (!m_program) {
        return;
    }
    thread_local std::vector<Register> scratch;
    scratch.resize(std::max(scratch.size(), m_program->register_count));
    Register* registers = scratch.data();
    for (std::size_t first = 0; first < count; first += lanes) {
        const std::size_t block = std::min(lanes, count - first);
        for (const Instruction& instruction : m_program->instructions) {
            double* result = registers[instruction.result].lane.data();
            if (instruction.op == Op::Input) {
                load(result, inputs[instruction.operands[0]], first, block);
            } else {
                compute(instruction, registers, block);
            }
            if (instruction.output >= 0 && block == lanes) {
                sweep(outputs[instruction.output] + first, [=](std::size_t i) { return result[i]; });
            } else if (instruction.output >= 0) {
                std::copy_n(result, block, outputs[instruction.output] + first);
            }
        }
    }
    for (const auto& [output, earlier] : m_program->repeats) {
        std::copy_n(outputs[earlier], count, outputs[output]);
    }
}

double value_of(const Expr& expr, std::span<const double> parameters) {
    if (expr->op == Op::Constant) {
        return expr->value;
    }
    const Expr folded = substitute(expr, [&](const Expr& part) -> std::optional<Expr> {
        return part->op == Op::Parameter ? std::optional<Expr>(parameters[part->index]) : std::nullopt;
    });
    if (folded->op != Op::Constant) {
        throw std::logic_error("A formula of parameters alone was expected.");
    }
    return folded->value;
}

} // namespace pinnate
