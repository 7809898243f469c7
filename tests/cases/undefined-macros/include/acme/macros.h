#pragma once
#define ACME_API
#define ACME_NOEXCEPT noexcept
#define ACME_DECLARE_FLAG(name) extern bool name
#define ACME_NAMESPACE_BEGIN namespace acme {
#define ACME_NAMESPACE_END }
#define ACME_AT_LEAST(x) 1
