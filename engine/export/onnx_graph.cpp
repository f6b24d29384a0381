#include "export/onnx_graph.hpp"

#include <pinnate/error.hpp>

#include <onnx/onnx_pb.h>

#include <map>
#include <utility>

namespace pinnate {
namespace {

using Type = onnx::TensorProto::DataType;

// The versions of the file format and of its operators.
constexpr int onnx_ir_version = 8;
constexpr int onnx_opset_version = 17;

onnx::TypeProto::Tensor& declare(onnx::ValueInfoProto& value, const std::string& name, Type type) {
    value.set_name(name);
    onnx::TypeProto::Tensor& tensor = *value.mutable_type()->mutable_tensor_type();
    tensor.set_elem_type(type);
    return tensor;
}

void declare_scalar(onnx::ValueInfoProto& value, const std::string& name, Type type) {
    declare(value, name, type).mutable_shape();
}

Type type_for(OnnxGraph::Element element) {
    return element == OnnxGraph::Element::Double ? onnx::TensorProto::DOUBLE : onnx::TensorProto::INT64;
}

void declare_port(onnx::ValueInfoProto& value, const OnnxGraph::Port& port) {
    onnx::TensorShapeProto& shape = *declare(value, port.name, type_for(port.element)).mutable_shape();
    for (const std::int64_t length : port.shape) {
        if (length == OnnxGraph::any_length) {
            shape.add_dim()->set_dim_param("N");
        } else {
            shape.add_dim()->set_dim_value(length);
        }
    }
}

} // namespace

struct OnnxGraph::State {
    onnx::ModelProto model;
    onnx::GraphProto* current = model.mutable_graph();
    std::size_t named = 0;
    // So that a table that is read many times is stored once.
    std::map<std::pair<Integers, std::vector<std::byte>>, std::string> tables;

    std::string new_name() { return std::to_string(named++).insert(0, 1, 'v'); }

    // Always in the outermost graph, where loops see it too.
    std::string constant(Type type, std::span<const std::byte> bytes, const Integers& shape) {
        onnx::TensorProto& tensor = *model.mutable_graph()->add_initializer();
        tensor.set_name(new_name());
        tensor.set_data_type(type);
        tensor.mutable_dims()->Add(shape.begin(), shape.end());
        tensor.set_raw_data(bytes.data(), bytes.size());
        return tensor.name();
    }

    onnx::NodeProto& last_node() const { return *current->mutable_node()->rbegin(); }
};

OnnxGraph::OnnxGraph() : m_state(std::make_unique<State>()) {}

OnnxGraph::~OnnxGraph() = default;

std::string OnnxGraph::doubles(std::span<const double> values, const Integers& shape) {
    const std::span<const std::byte> bytes = std::as_bytes(values);
    constexpr std::size_t fewest_shared = 64;
    if (values.size() < fewest_shared) {
        return m_state->constant(onnx::TensorProto::DOUBLE, bytes, shape);
    }
    std::string& name = m_state->tables[{shape, {bytes.begin(), bytes.end()}}];
    return name = name.empty() ? m_state->constant(onnx::TensorProto::DOUBLE, bytes, shape) : name;
}

std::string OnnxGraph::integers(const Integers& values, const Integers& shape) {
    return m_state->constant(onnx::TensorProto::INT64, std::as_bytes(std::span(values)), shape);
}

std::string OnnxGraph::node(const std::string& op, const std::vector<std::string>& inputs,
                            const Attributes& attributes) {
    onnx::NodeProto& node = *m_state->current->add_node();
    node.set_op_type(op);
    for (const std::string& input : inputs) {
        node.add_input(input);
    }
    for (const auto& [name, value] : attributes) {
        onnx::AttributeProto& attribute = *node.add_attribute();
        attribute.set_name(name);
        attribute.set_type(onnx::AttributeProto::INT);
        attribute.set_i(value);
    }
    node.add_output(m_state->new_name());
    return node.output(0);
}

std::string OnnxGraph::to_double(const std::string& value) {
    return node("Cast", {value}, {{"to", onnx::TensorProto::DOUBLE}});
}

std::string OnnxGraph::to_integer(const std::string& value) {
    return node("Cast", {value}, {{"to", onnx::TensorProto::INT64}});
}

std::string OnnxGraph::loop(const std::string& count, const std::string& initial, Element element, const Turn& turn) {
    const auto wide_turn = [&](const std::string& index, const std::vector<std::string>& carried) {
        return TurnEnd{.carried = {turn(index, carried.front())}};
    };
    return loop_while(count, "", {{initial, element}}, wide_turn).front();
}

std::vector<std::string> OnnxGraph::loop_while(const std::string& count, const std::string& starts,
                                               const std::vector<Carried>& initial, const WideTurn& turn) {
    std::vector<std::string> results{node("Loop", {count, starts})};
    while (results.size() < initial.size()) {
        m_state->last_node().add_output(results.emplace_back(m_state->new_name()));
    }
    for (const Carried& each : initial) {
        m_state->last_node().add_input(each.value);
    }
    onnx::AttributeProto& attribute = *m_state->last_node().add_attribute();
    attribute.set_name("body");
    attribute.set_type(onnx::AttributeProto::GRAPH);
    onnx::GraphProto& body = *attribute.mutable_g();
    body.set_name(m_state->new_name());
    declare_scalar(*body.add_input(), m_state->new_name(), onnx::TensorProto::INT64);
    declare_scalar(*body.add_input(), m_state->new_name(), onnx::TensorProto::BOOL);
    std::vector<std::string> carried;
    for (const Carried& each : initial) {
        declare(*body.add_input(), carried.emplace_back(m_state->new_name()), type_for(each.element));
    }

    onnx::GraphProto* outer = std::exchange(m_state->current, &body);
    const TurnEnd end = turn(body.input(0).name(), carried);
    declare_scalar(*body.add_output(), end.goes_on.empty() ? node("Identity", {body.input(1).name()}) : end.goes_on,
                   onnx::TensorProto::BOOL);
    for (std::size_t i = 0; i < initial.size(); ++i) {
        declare(*body.add_output(), end.carried[i], type_for(initial[i].element));
    }
    m_state->current = outer;
    return results;
}

std::string OnnxGraph::finish(const Port& input, const std::vector<Port>& outputs,
                              const std::map<std::string, std::string>& metadata) {
    onnx::ModelProto& model = m_state->model;
    model.set_ir_version(onnx_ir_version);
    model.add_opset_import()->set_version(onnx_opset_version);
    model.set_producer_name("Pinnate");
    for (const auto& [key, value] : metadata) {
        onnx::StringStringEntryProto& entry = *model.add_metadata_props();
        entry.set_key(key);
        entry.set_value(value);
    }
    onnx::GraphProto& graph = *model.mutable_graph();
    graph.set_name("model");
    declare_port(*graph.add_input(), input);
    for (const Port& output : outputs) {
        node("Identity", {output.value});
        m_state->last_node().set_output(0, output.name);
        declare_port(*graph.add_output(), output);
    }
    std::string bytes;
    if (!model.SerializeToString(&bytes)) {
        throw InputError("An ONNX file is limited to 2 GB.");
    }
    return bytes;
}

} // namespace pinnate
