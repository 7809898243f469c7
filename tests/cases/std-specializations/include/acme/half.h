#pragma once
#include <system_error>
#include <tuple>
#include <type_traits>
namespace acme {
struct Half {};
template <class T> struct Box {};
enum class Fault {};
}
