#pragma once
acme::CUDAHooks* hooks();  // expect: not-self-contained subject=acme::CUDAHooks
