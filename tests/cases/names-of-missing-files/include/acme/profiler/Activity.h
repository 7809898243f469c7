#pragma once
namespace acme { struct Activity {}; }
