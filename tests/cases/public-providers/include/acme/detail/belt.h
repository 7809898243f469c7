#pragma once
// IWYU pragma: private
struct Belt {};
