#pragma once
#include <acme/private.h>  // expect: unshipped-include subject=acme/private.h
namespace acme {
Shape output();  // expect: not-self-contained subject=acme::Shape severity=warning
}
