#pragma once
namespace acme { int fast_sine(int); int fast_cosine(int); }
