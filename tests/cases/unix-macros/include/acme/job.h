#pragma once
namespace acme {
class Status { int code; };  // expect: macro-clash subject=Status message=X11
enum class Mode { None, Fast };  // expect: macro-clash subject=None
}
