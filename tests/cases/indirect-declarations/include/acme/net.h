#pragma once
acme::SocketHandle open();  // expect: not-self-contained subject=acme::SocketHandle help=<acme/errors.h>
