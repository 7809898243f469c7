#pragma once
#define ACME_DONE() acme_flush()  // expect: macro-needs-include subject=ACME_DONE members=ACME_DONE,ACME_SAY help=<acme/sink.h>
#define ACME_SAY(x) ACME_LOG(x)
