#include "model/model_file.hpp"

#include "support/catch.hpp"
#include "support/stored_samples.hpp"

#include <nlohmann/json.hpp>
#include <rapidcheck.h>

#include <cmath>

using namespace pinnate;

namespace {

void require_round_trip(const Model& model) {
    const Model restored = restore_model(store_model(model));
    REQUIRE(restored.pieces == model.pieces);
    REQUIRE(restored.parameters == model.parameters);
}

Model model_of(std::vector<Expr> fields) {
    Model model;
    model.pieces = {{.fields = std::move(fields)}};
    return model;
}

} // namespace

TEST_CASE("a stored model comes back to the last bit") {
    require_round_trip(sample_model());
    REQUIRE(rc::check([](double factor, double value) {
        Model model = model_of({factor * coordinate(0) + parameter(0)});
        model.parameters = {value, std::nextafter(value, 0), 5e-324, -INFINITY};
        const Model restored = restore_model(store_model(model));
        RC_ASSERT(restored.pieces == model.pieces && restored.parameters == model.parameters);
    }));
}

TEST_CASE("every operation that has a value can be stored") {
    const std::vector binary{Op::Add,   Op::Subtract,  Op::Multiply, Op::Divide,  Op::Power,
                             Op::Atan2, Op::Min,       Op::Max,      Op::BesselJ, Op::BesselY,
                             Op::Less,  Op::LessEqual, Op::Equal,    Op::And,     Op::Or};
    std::vector<Expr> fields{call(Op::If, {coordinate(0), 1, coordinate(1)})};
    for (int number = static_cast<int>(Op::Add); number < static_cast<int>(Op::If); ++number) {
        const auto op = static_cast<Op>(number);
        fields.push_back(std::ranges::count(binary, op) > 0 ? call(op, {coordinate(0), coordinate(1)})
                                                            : call(op, {coordinate(0)}));
    }
    for (const Table::Kind kind : {Table::Kind::Linear, Table::Kind::Smooth, Table::Kind::Step}) {
        const auto table =
            std::make_shared<Table>(Columns{{0, 1}, {0, 1, 3}}, std::vector<double>{1, 2, 4, 3, 5, 9}, kind);
        fields.emplace_back(
            Node{.op = Op::Lookup, .operands = {coordinate(0), coordinate(1)}, .derivative = {1}, .table = table});
    }
    require_round_trip(model_of(fields));
}

TEST_CASE("shared parts are stored once") {
    Expr formula = coordinate(0);
    for (int i = 0; i < 60; ++i) {
        formula = call(Op::Sin, {formula}) * formula;
    }
    CHECK(store_model(model_of({formula})).description.size() < 10'000);
    require_round_trip(model_of({formula}));
}

TEST_CASE("a layer is stored with a row per neuron") {
    const Model model = sample_model();
    const std::vector<double>& weights = model.pieces[0].networks[0].weights;
    const Tensors tensors = store_model(model).tensors;
    CHECK(tensors.at("pieces.0.networks.0.layers.0.weight") == Tensor{{4, 2}, {weights.begin(), weights.begin() + 8}});
    CHECK(tensors.at("pieces.0.networks.0.layers.2.bias") == Tensor{{2}, {weights.end() - 2, weights.end()}});
}

TEST_CASE("any changed value gives an input error or a model that can be evaluated") {
    const StoredModel whole = store_model(sample_model());
    const auto description = nlohmann::json::parse(whole.description);
    const auto values = description.flatten();
    const auto changes = nlohmann::json::parse(R"([null, -1, 0, 2, 2147483647, 1e300, "where", "output", []])");
    ModelMatcher matcher;
    int refused = 0;
    for (const auto& item : values.items()) {
        for (const auto& change : changes) {
            auto damaged = description;
            damaged[nlohmann::json::json_pointer(item.key())] = change;
            try {
                const Model model = restore_model({damaged.dump(), whole.tensors});
                matcher.require_match(model, sample_source());
                REQUIRE(model.jets(std::vector<Jet>(1), {.coordinates = {{0.5, 1}, {0.2, 0.9}}}).at(0).size() == 2);
            } catch (const InputError&) {
                ++refused;
            }
        }
    }
    CHECK(refused > std::ssize(values) * 5);
}

TEST_CASE("a missing or misshapen tensor is refused") {
    const StoredModel whole = store_model(sample_model());
    for (const auto& [name, tensor] : whole.tensors) {
        CAPTURE(name);
        StoredModel damaged = whole;
        damaged.tensors[name] = {std::vector<std::size_t>(tensor.shape.size(), 7),
                                 std::vector<double>(tensor.shape.size() == 1 ? 7 : 49)};
        CHECK_THROWS_AS(restore_model(damaged), InputError);
        damaged.tensors.erase(name);
        CHECK_THROWS_AS(restore_model(damaged), InputError);
    }
}

TEST_CASE("a formula too deep to walk is refused") {
    auto description = nlohmann::json::parse(store_model(model_of({coordinate(0)})).description);
    for (int i = 0; i < 3000; ++i) {
        description["nodes"].push_back({{"op", "sin"}, {"operands", {description["nodes"].size() - 1}}});
    }
    CHECK_THROWS_WITH(restore_model({description.dump(), {}}), ContainsSubstring("may nest"));
}

TEST_CASE("a model must match its problem") {
    ModelMatcher matcher;
    Model model = sample_model();
    CHECK_NOTHROW(matcher.require_match(model, sample_source()));
    model.pieces[1].fields[0] = coordinate(2);
    CHECK_THROWS_AS(matcher.require_match(model, sample_source()), InputError);
}

TEST_CASE("models of one text are each matched at their own settings") {
    ProblemSource source{.text = "fields = ['u']\nequations = ['laplacian(u) = 1']\n"
                                 "conditions = ['u = 0 on boundary']\n"
                                 "[domain]\nx = { range = [0, 1], count = 'd' }\n[parameters]\nd = 2"};
    Model in_two = model_of({coordinate(1)});
    in_two.parameters = {2};
    Model in_three = model_of({coordinate(2)});
    in_three.parameters = {3};
    ModelMatcher matcher;
    CHECK_NOTHROW(matcher.require_match(in_two, source));
    source.settings["d"] = 3;
    CHECK_NOTHROW(matcher.require_match(in_three, source));
    source.settings.clear();
    CHECK_THROWS_AS(matcher.require_match(in_three, source), InputError);
}
