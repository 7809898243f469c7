#pragma once
namespace acme { struct Node; struct Opaque; }
