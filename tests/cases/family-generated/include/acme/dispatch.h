#pragma once
namespace acme { void dispatch(Keys keys); }  // expect: not-self-contained subject=acme::Keys grouped=no
