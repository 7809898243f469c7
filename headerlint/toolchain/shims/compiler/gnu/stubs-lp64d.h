/* The bundled glibc lacks this list of the functions that RISC-V does not implement. */
