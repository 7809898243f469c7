#pragma once
#define ACME_CHECK(x) if (!(x)) ACME_LOG(#x)  // expect: macro-needs-include subject=ACME_CHECK members=ACME_CHECK,ACME_FAIL,ACME_NOTE help=<acme/log.h>
#define ACME_FAIL() acme_abort()
#define ACME_NOTE(x) ::acme::log(x)
