#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace pinnate {

struct Tensor {
    std::vector<std::size_t> shape;
    std::vector<double> values; // the last index varies fastest

    bool operator==(const Tensor&) const = default;
};

using Tensors = std::map<std::string, Tensor>;

std::string encode_safetensors(const Tensors& tensors, const std::map<std::string, std::string>& metadata = {});

// Throws InputError unless the bytes are a whole file of F64 tensors.
Tensors decode_safetensors(std::string_view bytes);

} // namespace pinnate
