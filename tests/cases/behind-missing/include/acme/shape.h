#pragma once
namespace acme { struct Shape {}; }
