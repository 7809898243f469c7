#pragma once
namespace acme { size_t rank(); }
