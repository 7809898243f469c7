#pragma once
#include "secret.h"  // expect: unshipped-include subject=secret.h
#include "../src/impl.h"  // expect: unshipped-include subject=../src/impl.h
#include <acme_export.h>  // expect: unshipped-include subject=acme_export.h
#include "zlib.h"  // expect: external-include subject=zlib.h
#include <frobnicate.h>  // expect: external-include subject=frobnicate.h
