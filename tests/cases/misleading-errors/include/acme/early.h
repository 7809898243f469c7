#pragma once
ACME_PUSH_WARNINGS("-Wall")  // expect: not-self-contained subject=ACME_PUSH_WARNINGS help="<acme/types.h>"
#include <acme/all.h>
