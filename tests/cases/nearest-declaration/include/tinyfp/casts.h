#pragma once
float from_bits(unsigned);
