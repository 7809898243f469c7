#pragma once
namespace acme { struct Node { int id; }; }
