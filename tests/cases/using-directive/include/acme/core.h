#pragma once
namespace core {
struct Size {};
struct Tensor {};
}
