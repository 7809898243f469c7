#pragma once
#define ACME_EMPTY() (count() == 0)
#define ACME_CALL(acme_abort) acme_abort()
#define ACME_HOOK() user_hook()
