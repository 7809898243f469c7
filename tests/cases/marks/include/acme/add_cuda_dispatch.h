#pragma once
namespace acme::cuda { void add(Size n); }  // expect: not-self-contained subject=acme::Size
