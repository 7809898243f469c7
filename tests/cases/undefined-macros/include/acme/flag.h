#pragma once
ACME_DECLARE_FLAG(verbose);  // expect: not-self-contained subject=ACME_DECLARE_FLAG
