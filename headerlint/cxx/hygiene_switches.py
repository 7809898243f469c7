from headerlint.cxx.switches import find_switches

__all__ = ["find_switches"]
