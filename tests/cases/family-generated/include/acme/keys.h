#pragma once
namespace acme { struct Keys {}; }
