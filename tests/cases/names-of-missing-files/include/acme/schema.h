#pragma once
#define JSON_NAMESPACE_BEGIN namespace json {
#define JSON_NAMESPACE_END }
JSON_NAMESPACE_BEGIN
struct Reader {};
JSON_NAMESPACE_END
namespace acme::schema { struct Device {}; }
