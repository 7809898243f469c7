#pragma once
namespace acme { struct Pool {}; }
