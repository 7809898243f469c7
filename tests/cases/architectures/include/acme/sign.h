#pragma once
constexpr char lowest[] = {-1};  // expect: compile-error [aarch64] subject=lowest
