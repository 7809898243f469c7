#pragma once
namespace acme::detail {}
namespace acme::vec {
constexpr bool use_wide = detail::wide;  // expect: not-self-contained subject=acme::vec::detail::wide
}
