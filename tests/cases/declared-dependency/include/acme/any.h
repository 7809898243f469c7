#pragma once
#include <boost/any.hpp>  // status: excluded reason="not supplied"
