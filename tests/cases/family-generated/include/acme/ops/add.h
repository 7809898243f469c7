#pragma once
// @generated
namespace acme { void add(Keys keys); }
