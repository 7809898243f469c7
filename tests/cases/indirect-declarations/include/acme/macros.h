#pragma once
#define ACME_TEMPLATE template
#define ACME_ERROR(name) struct name { int code; }
#define ACME_HANDLE(name) typedef struct name##Impl* name##Handle;
#define ACME_CHECK(name) static_assert(sizeof(name));
