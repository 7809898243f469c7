#pragma once
namespace acme { using Size = long; }
