#pragma once
namespace acme::cuda { int device_count(); }
