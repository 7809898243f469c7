#pragma once
namespace acme { template <class T> struct Box { T value; }; }
