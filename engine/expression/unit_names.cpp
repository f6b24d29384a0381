#include "expression/unit_names.hpp"

#include <pinnate/error.hpp>

#include <fmt/core.h>
#include <udunits2.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <mutex>
#include <numbers>

// UDUNITS-2 knows the names, the prefixes and their sizes.
namespace pinnate {
namespace {

using UnitHandle = std::unique_ptr<ut_unit, decltype(&ut_free)>;

using NameAndText = std::pair<std::string_view, const char*>;

// Common names that it lacks, or takes for a prefix and a rare unit: "mph" would be a milliphot.
constexpr auto further_unit_names = std::to_array<NameAndText>({{"deg", "degree"},
                                                                {"cP", "mPa s"},
                                                                {"Wh", "W h"},
                                                                {"kWh", "kW h"},
                                                                {"Nm", "N m"},
                                                                {"kNm", "kN m"},
                                                                {"mins", "min"},
                                                                {"hrs", "h"},
                                                                {"mph", "mile/h"},
                                                                {"kph", "km/h"},
                                                                {"mM", "mmol/L"},
                                                                {"nmi", "nautical_mile"},
                                                                {"delta_degC", "K"},
                                                                {"delta_degF", "degR"}});

constexpr auto misleading_unit_names = std::to_array<NameAndText>(
    {{"a", "Write 'yr' for a year, or 'A' for the ampere."},
     {"pa", "The pascal is 'Pa'."},
     {"gal", "Write 'US_liquid_gallon', 'UK_liquid_gallon', or 'cm/s^2' for the acceleration."},
     {"oz", "Write 'avoirdupois_ounce' or 'fluid_ounce'."},
     {"ton", "Write 'tonne', 'short_ton' or 'long_ton'."},
     {"tons", "Write 'tonne', 'short_ton' or 'long_ton'."}});

struct Reduction {
    Unit unit;
    double radians = 0; // their power
};

ut_status reduce_unit(const ut_unit* unit, Reduction& into);

ut_status add_base_unit(const ut_unit* base, double power, Reduction& into) {
    constexpr std::array<std::string_view, 7> symbols{"kg", "A", "mol", "cd", "m", "s", "K"};
    const char* symbol = ut_get_symbol(base, UT_ASCII);
    const auto* found = std::ranges::find(symbols, symbol != nullptr ? symbol : "");
    (found != symbols.end() ? into.unit.dimension.powers.at(found - symbols.begin()) : into.radians) += power;
    return UT_SUCCESS;
}

ut_status reduce_unit(const ut_unit* unit, Reduction& into) {
    static const ut_visitor visitor{
        .visit_basic = [](const ut_unit* base,
                          void* to) { return add_base_unit(base, 1, *static_cast<Reduction*>(to)); },
        .visit_product =
            [](const ut_unit*, int count, const ut_unit* const* bases, const int* powers, void* to) {
                for (int index = 0; index < count; ++index) {
                    add_base_unit(bases[index], powers[index], *static_cast<Reduction*>(to));
                }
                return UT_SUCCESS;
            },
        .visit_galilean =
            [](const ut_unit*, double scale, const ut_unit* underlying, double offset, void* to) {
                auto& reduction = *static_cast<Reduction*>(to);
                reduction.unit.scale = scale;
                reduction.unit.offset = scale * offset;
                return reduce_unit(underlying, reduction);
            },
        .visit_timestamp = [](const ut_unit*, const ut_unit*, double, void*) { return UT_MEANINGLESS; },
        .visit_logarithmic = [](const ut_unit*, double, const ut_unit*, void*) { return UT_MEANINGLESS; }};
    return ut_accept_visitor(unit, &visitor, &into);
}

// It takes a turn for 2 pi, so that 60 rpm would be 6.28 Hz. Which of the two a formula wants cannot be told.
bool counts_turns(const Reduction& reduction) {
    const auto is_decimal = [&](double seconds) {
        const double exponent = std::log10(reduction.unit.scale * seconds / (2 * std::numbers::pi));
        return std::abs(exponent - std::round(exponent)) < 1e-9;
    };
    return reduction.radians == 1 && (is_decimal(1) || is_decimal(60));
}

const ut_system& unit_database() {
    static const std::unique_ptr<ut_system, decltype(&ut_free_system)> system = [] {
        ut_set_error_message_handler(ut_ignore);
        return std::unique_ptr<ut_system, decltype(&ut_free_system)>(ut_read_xml(nullptr), ut_free_system);
    }();
    if (!system) {
        throw InputError("Units need the database of UDUNITS-2, which could not be read. Install libudunits2-data.");
    }
    return *system;
}

Unit look_up_unit(const std::string& name) {
    if (const auto* found = std::ranges::find(misleading_unit_names, name, &NameAndText::first);
        found != misleading_unit_names.end()) {
        throw InputError(fmt::format("The unit '{}' is ambiguous. {}", name, found->second));
    }
    const auto* further = std::ranges::find(further_unit_names, name, &NameAndText::first);
    const UnitHandle unit(
        ut_parse(&unit_database(), further != further_unit_names.end() ? further->second : name.c_str(), UT_UTF8),
        ut_free);
    if (!unit) {
        throw InputError(fmt::format("Unknown unit '{}'. Units are case-sensitive, as in kg, kW and MPa, and a product "
                                     "needs its '*', as in Pa*s.",
                                     name));
    }
    Reduction reduction{{.text = name}};
    if (reduce_unit(unit.get(), reduction) != UT_SUCCESS) {
        throw InputError(fmt::format("'{}' is logarithmic, and such units are not supported.", name));
    }
    if (counts_turns(reduction)) {
        throw InputError(
            fmt::format("'{}' counts turns, and a formula may want either a frequency or an angular speed. "
                        "For 3000 rpm, write 3000[1/min] for the one and 2*pi*3000[rad/min] for the other.",
                        name));
    }
    return reduction.unit;
}

} // namespace

Unit named_unit(const std::string& name) {
    // The library keeps its parser and its status in globals.
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    static std::map<std::string, Unit> known;
    const auto found = known.find(name);
    return found != known.end() ? found->second : known.emplace(name, look_up_unit(name)).first->second;
}

} // namespace pinnate
