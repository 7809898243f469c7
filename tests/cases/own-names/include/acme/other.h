#pragma once
namespace other { struct Point {}; }
