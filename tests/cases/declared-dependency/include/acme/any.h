#pragma once
#include <boost/any.hpp>  // expect: external-include subject=boost/any.hpp severity=note help=-I
