"""Tells which of the system's files may be read in any order."""

from collections.abc import Collection

from headerlint.engine.scan.sources import Source, Sources

# ISO C and POSIX promise that their headers can be included in any order.
_SPECIFIED = """
    aio arpa/inet assert complex cpio ctype dirent dlfcn endian errno fcntl fenv float fmtmsg
    fnmatch ftw glob grp iconv inttypes iso646 langinfo libgen libintl limits locale math monetary
    mqueue ndbm net/if netdb netinet/in netinet/tcp nl_types poll pthread pwd regex sched search
    semaphore setjmp signal spawn stdalign stdarg stdatomic stdbool stddef stdint stdio stdlib
    stdnoreturn string strings sys/ipc sys/mman sys/msg sys/resource sys/select sys/sem sys/shm
    sys/socket sys/stat sys/statvfs sys/time sys/times sys/types sys/uio sys/un sys/utsname
    sys/wait syslog tar termios tgmath threads time uchar unistd utime utmpx wchar wctype wordexp
"""
_NAMES = frozenset(f"{name}.h" for name in _SPECIFIED.split())


def orderless(sources: Sources, among: Collection[Source]) -> Collection[Source]:
    """The headers that a standard names, and the system files that implement them.

    Others, such as `<linux/if.h>` or `<winsock2.h>`, may compile in one order only.
    """
    named = (each for each in among if each.standard or (each.system and each.spot.path in _NAMES))
    return {source for source in sources.reachable(named) if source.system}
