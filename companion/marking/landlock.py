"""Run a command under Landlock: `landlock.py SCRATCH READABLE... -- COMMAND...`. It imports no more than it must.

Landlock governs the contents of files. A seccomp filter takes away what it leaves open: sockets, and changes to a
file's owner, mode and times. The numbers are from Linux's landlock.h, seccomp.h, prctl.h and unistd.h.
"""

import ctypes
import os
import struct
import sys

OLDEST_ABI = 3  # Linux 6.2. Before it, any file could be truncated.
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR, _TRUNCATE = 1, 2, 4, 8, 1 << 14
_EVERYTHING = (1 << 15) - 1
_OWN_SOCKETS_AND_SIGNALS = 3
_PDEATHSIG, _SET_SECCOMP, _NO_NEW_PRIVS = 1, 22, 38
_ALSO_READABLE = ["/dev/urandom", "/proc/self", "/proc/meminfo", "/proc/stat", "/sys/devices/system/cpu"]

_PROCESSORS = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}  # The column below, and the audit code.
_SOCKETPAIR, _NEWEST_CALL = (53, 199), 451
_REFUSED: dict[str, tuple[int, int | None]] = {
    "socket": (41, 198),
    "connect": (42, 203),
    "io_uring_setup": (425, 425),
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    "shmget": (29, 194),
    "shmat": (30, 196),
}
# These report success and do nothing. So `shutil.copy` still works, and no process can leave the group that is killed.
_IGNORED: dict[str, tuple[int, int | None]] = {
    "chmod": (90, None),
    "fchmod": (91, 52),
    "fchmodat": (268, 53),
    "chown": (92, None),
    "fchown": (93, 55),
    "lchown": (94, None),
    "fchownat": (260, 54),
    "utime": (132, None),
    "utimes": (235, None),
    "futimesat": (261, None),
    "utimensat": (280, 88),
    "setxattr": (188, 5),
    "lsetxattr": (189, 6),
    "fsetxattr": (190, 7),
    "removexattr": (197, 14),
    "lremovexattr": (198, 15),
    "fremovexattr": (199, 16),
    "setpgid": (109, 154),
    "setsid": (112, 157),
}


def _call(name: str, *arguments: int | bytes | None) -> int:
    function = getattr(ctypes.CDLL(None, use_errno=True), name)
    result: int = function(*(ctypes.c_long(value) if isinstance(value, int) else value for value in arguments))
    if result < 0:
        raise OSError(ctypes.get_errno(), f"{name} failed")
    return result


def restrict_files(scratch: str, readable: list[str]) -> None:
    abi = _call("syscall", _CREATE_RULESET, None, 0, 1)
    if abi < OLDEST_ABI:
        raise OSError(f"Landlock {abi} is too old.")
    handled = struct.pack("QQQ", _EVERYTHING, 0, _OWN_SOCKETS_AND_SIGNALS if abi >= 6 else 0)
    ruleset = _call("syscall", _CREATE_RULESET, handled, len(handled), 0)
    rights = {path: _EXECUTE | _READ_FILE | _READ_DIR * os.path.isdir(path) for path in readable + _ALSO_READABLE}
    for path, allowed in (rights | {scratch: _EVERYTHING, os.devnull: _READ_FILE | _WRITE_FILE | _TRUNCATE}).items():
        if os.path.exists(path):
            _call("syscall", _ADD_RULE, ruleset, 1, struct.pack("=Qi", allowed, os.open(path, os.O_PATH)), 0)
    _call("syscall", _RESTRICT_SELF, ruleset, 0)


def restrict_calls() -> None:
    column, processor = _PROCESSORS[os.uname().machine]
    load, mask, if_equal, if_above, answer = 0x20, 0x54, 0x15, 0x25, 0x06
    allow, succeed = 0x7FFF0000, 0x00050000
    denied, unknown = succeed | 13, succeed | 38  # EACCES and ENOSYS
    program = [(load, 0, 0, 4), (if_equal, 1, 0, processor), (answer, 0, 0, unknown)]
    program += [(load, 0, 0, 0), (if_above, 0, 1, _NEWEST_CALL), (answer, 0, 0, unknown)]
    for calls, result in [(_REFUSED, denied), (_IGNORED, succeed)]:
        for number in filter(None, (numbers[column] for numbers in calls.values())):
            program += [(if_equal, 0, 1, number), (answer, 0, 0, result)]
    # asyncio needs a pair of sockets. A datagram pair (types 2 and 3) could also send to any other local socket.
    program += [(if_equal, 0, 4, _SOCKETPAIR[column]), (load, 0, 0, 24), (mask, 0, 0, 2), (if_equal, 1, 0, 0)]
    program += [(answer, 0, 0, denied), (answer, 0, 0, allow)]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in program))
    _call("prctl", _SET_SECCOMP, 2, struct.pack("HP", len(program), ctypes.addressof(code)), 0, 0)


if __name__ == "__main__":
    divide = sys.argv.index("--")
    _call("prctl", _PDEATHSIG, 9, 0, 0, 0)
    _call("prctl", _NO_NEW_PRIVS, 1, 0, 0, 0)
    _call("capset", struct.pack("Ii", 0x20080522, 0), bytes(24))  # In a container, the instructor is often root.
    restrict_files(sys.argv[1], sys.argv[2:divide])
    restrict_calls()
    os.execv(sys.argv[divide + 1], sys.argv[divide + 1 :])
