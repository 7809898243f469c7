#pragma once
namespace acme::vec::detail { constexpr bool wide = true; }
