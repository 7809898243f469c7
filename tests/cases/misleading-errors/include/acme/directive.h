#pragma once
using namespace acme::data;  // expect: not-self-contained subject=acme::data
