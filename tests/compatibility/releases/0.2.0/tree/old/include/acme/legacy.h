#pragma once
namespace acme { struct Legacy {}; }
