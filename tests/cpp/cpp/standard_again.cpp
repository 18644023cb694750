// A second support file, which defines some of the first one's symbols too. Its strings have libstdc++'s
// old layout.
#define _GLIBCXX_USE_CXX11_ABI 0
#include "prelude.h"
#include "vtabula/standard.h"

VTABULA_VECTOR(vtabula_1_libstdcxx_vector_4, std::vector<unsigned>);
VTABULA_VECTOR(vtabula_1_libstdcxx_vector_f32, std::vector<float>);
VTABULA_STRING(old_string, std::string);
VTABULA_VECTOR(old_strings, std::vector<std::string>);

SHIM float mean(std::vector<float>& numbers) { return (numbers.at(0) + numbers.at(1)) / 2; }
SHIM std::size_t old_length(const std::vector<std::string>& words) { return words.at(0).size(); }
