#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace pinnate {

// Builds an ONNX model. Values go by the names that it returns.
class OnnxGraph {
public:
    using Integers = std::vector<std::int64_t>;
    using Attributes = std::map<std::string, std::int64_t>;
    enum class Element { Double, Integer };

    OnnxGraph();
    ~OnnxGraph();
    OnnxGraph(const OnnxGraph&) = delete;
    OnnxGraph& operator=(const OnnxGraph&) = delete;

    std::string doubles(std::span<const double> values, const Integers& shape);
    std::string integers(const Integers& values, const Integers& shape);
    std::string integer(std::int64_t value) { return integers({value}, {}); }

    std::string node(const std::string& op, const std::vector<std::string>& inputs, const Attributes& attributes = {});
    std::string to_double(const std::string& value);
    std::string to_integer(const std::string& value);

    // Carries a value through `count` turns. The nodes that `turn` adds are the loop's, and are unknown outside it.
    using Turn = std::function<std::string(const std::string& index, const std::string& carried)>;
    std::string loop(const std::string& count, const std::string& initial, Element element, const Turn& turn);

    // Carries several values while a condition holds, for at most `count` turns unless that is empty.
    struct Carried {
        std::string value;
        Element element;
    };
    struct TurnEnd {
        std::string goes_on; // empty for a condition that does not change
        std::vector<std::string> carried;
    };
    using WideTurn = std::function<TurnEnd(const std::string& index, const std::vector<std::string>& carried)>;
    std::vector<std::string> loop_while(const std::string& count, const std::string& starts,
                                        const std::vector<Carried>& initial, const WideTurn& turn);

    // An input, which nodes read by its name, or an output.
    static constexpr std::int64_t any_length = -1;
    struct Port {
        std::string name;
        Integers shape;
        std::string value; // of an output
        Element element = Element::Double;
    };

    // The file's bytes.
    std::string finish(const Port& input, const std::vector<Port>& outputs,
                       const std::map<std::string, std::string>& metadata);

private:
    struct State;
    std::unique_ptr<State> m_state;
};

} // namespace pinnate
