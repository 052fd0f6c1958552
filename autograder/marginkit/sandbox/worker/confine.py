"""Locking a worker down with the Linux kernel's own mechanisms. docs/security.md explains them."""

import errno
import os
import resource
import sys
import termios
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from py_landlock import (
    AccessFs,
    LandlockError,
    PathBeneathAttr,
    RulesetAttr,
    RulesetFd,
    add_rule,
    create_ruleset,
    get_abi_version,
    restrict_self,
)
from py_landlock.abi import get_supported_fs
from py_landlock.prctl import set_no_new_privs

from marginkit.sandbox.policy import Policy

SYSTEM_PATHS = """/lib /lib64 /usr/lib /usr/lib64 /usr/local/lib /usr/share/fonts
    /usr/share/zoneinfo /nix/store /etc/ld.so.cache /etc/localtime /dev/urandom /dev/zero
    /proc/cpuinfo /proc/meminfo /sys/devices/system/cpu""".split()  # noqa: SIM905

# Everything else fails: sockets, new processes, ptrace, chmod, mount, io_uring and so on.
SYSCALLS = """read write readv writev pread64 pwrite64 lseek close close_range dup dup2 dup3 pipe
    pipe2 sendto recvfrom stat fstat lstat newfstatat statx statfs fstatfs access faccessat
    faccessat2 readlink readlinkat getdents getdents64 getcwd chdir fchdir mkdir mkdirat rmdir
    unlink unlinkat rename renameat renameat2 ftruncate fsync fdatasync umask fadvise64 mmap munmap
    mremap mprotect madvise brk mbind get_mempolicy membarrier futex set_robust_list rseq
    set_tid_address rt_sigaction rt_sigprocmask rt_sigreturn rt_sigtimedwait rt_sigsuspend
    sigaltstack restart_syscall pause alarm setitimer getitimer nanosleep clock_nanosleep
    clock_gettime clock_getres gettimeofday time times getrusage poll ppoll select pselect6
    epoll_create1 epoll_ctl epoll_wait epoll_pwait getpid gettid getuid geteuid getgid getegid
    getrlimit getrandom getcpu uname sysinfo sched_yield sched_getaffinity exit exit_group
    """.split()  # noqa: SIM905

_CLONE_THREAD = 0x10000
_HARMLESS_FCNTL = (0, 1, 2, 3, 1030)  # duplicate, and get or set flags; F_SETOWN could signal
_READ = AccessFs.READ_FILE | AccessFs.READ_DIR
_WRITE = AccessFs.WRITE_FILE | AccessFs.TRUNCATE | AccessFs.REFER
_WRITE |= AccessFs.MAKE_REG | AccessFs.MAKE_DIR | AccessFs.REMOVE_FILE | AccessFs.REMOVE_DIR
_ON_FILES = AccessFs.READ_FILE | AccessFs.WRITE_FILE

Rule = tuple[Path, AccessFs]


class Confiner:
    """Does the slow preparation once, in the process that workers are forked from."""

    def __init__(self, policy: Policy, scratch_parent: Path) -> None:
        self.policy = policy
        self.unavailable: list[str] = []  # why a mechanism cannot be used
        self._shared_layer: RulesetFd | None = None
        self._filter: Any = None
        prefixes = [f"{prefix}/lib" for prefix in (sys.prefix, sys.base_prefix)]
        paths = {Path(path).resolve() for path in [*SYSTEM_PATHS, *prefixes, *sys.path]}
        self._libraries = [path for path in paths if path.exists()]
        try:
            private = [Path(path).resolve() for path in policy.private]
            rules = [rule for root in self._libraries for rule in _around(root, private)]
            self._shared_layer = _ruleset([*rules, *_own_rules(Path("/proc"), scratch_parent)])
        except LandlockError as error:
            self.unavailable.append(f"Landlock: {error}")
        try:
            self._filter = _syscall_filter()
        except (OSError, RuntimeError) as error:
            self.unavailable.append(f"seccomp: {error}")

    def apply(self, scratch: Path) -> list[str]:
        """Confine this process for good, and return the names of the protections now active."""
        active = []
        if self._shared_layer is not None:
            # Access needs the consent of both layers. The first, built once, hides what is private
            # among the libraries. The second hides other workers' folders and processes.
            rules = [(path, _READ) for path in self._libraries]
            set_no_new_privs()
            for layer in (
                self._shared_layer,
                _ruleset([*rules, *_own_rules(Path("/proc/self"), scratch)]),
            ):
                restrict_self(layer, None)
                os.close(layer)
            active.append("landlock")
        if self.policy.user:
            _become(self.policy.user, scratch)
            active.append("separate user")
        if self._filter is not None:
            try:
                _restrict_syscalls(self._filter)
                active.append("seccomp")
            except OSError as error:
                self.unavailable.append(f"seccomp: {error}")
        return active


def _around(path: Path, private: list[Path]) -> Iterator[Rule]:
    """Landlock can only allow, so hide a path by allowing its siblings at each level."""
    if path in private:
        return
    if not any(hidden.is_relative_to(path) for hidden in private):
        yield path, _READ
        return
    yield path, AccessFs.READ_DIR  # imports list their folder
    for child in path.iterdir():
        if not child.is_symlink():
            yield from _around(child, private)


def _own_rules(process: Path, scratch: Path) -> list[Rule]:
    return [(process, _READ), (scratch, _READ | _WRITE), (Path(os.devnull), _READ | _WRITE)]


def _ruleset(rules: list[Rule]) -> RulesetFd:
    """Refuses all file access that this kernel can restrict, except what the rules allow."""
    supported = get_supported_fs(get_abi_version())
    ruleset = create_ruleset(RulesetAttr(handled_access_fs=supported))
    for path, access in rules:
        allowed = access & supported if path.is_dir() else access & _ON_FILES
        with suppress(FileNotFoundError, PermissionError):
            descriptor = os.open(path, os.O_PATH)
            add_rule(ruleset, PathBeneathAttr(allowed_access=allowed, parent_fd=descriptor))
            os.close(descriptor)
    return ruleset


def _syscall_filter() -> Any:
    import pyseccomp as seccomp  # raises where the system has no libseccomp

    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))

    def allow(name: str, *conditions: Any) -> None:
        with suppress(OSError, ValueError):  # not every architecture has every call
            rules.add_rule(seccomp.ALLOW, name, *conditions)

    for name in SYSCALLS:
        allow(name)
    for name, flags in (("open", 1), ("openat", 2)):
        # Before Linux 6.2, Landlock lets a read-only open truncate a file.
        allow(name, seccomp.Arg(flags, seccomp.MASKED_EQ, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            allow(name, seccomp.Arg(flags, seccomp.MASKED_EQ, os.O_ACCMODE, mode))
    for command in _HARMLESS_FCNTL:
        allow("fcntl", seccomp.Arg(1, seccomp.EQ, command))
    for request in (termios.TCGETS, termios.FIONBIO, termios.FIOCLEX):
        allow("ioctl", seccomp.Arg(1, seccomp.EQ, request))
    allow("prlimit64", seccomp.Arg(0, seccomp.EQ, 0), seccomp.Arg(2, seccomp.EQ, 0))
    allow("clone", seccomp.Arg(0, seccomp.MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    # A filter cannot see clone3's flags. This answer makes the C library fall back on clone.
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")
    return rules


def _restrict_syscalls(rules: Any) -> None:
    import pyseccomp as seccomp

    for name in ("kill", "tgkill"):
        rules.add_rule(seccomp.ALLOW, name, seccomp.Arg(0, seccomp.EQ, os.getpid()))
    rules.load()


def _become(user: str, scratch: Path) -> None:
    uid, gid = map(int, user.split(":"))
    os.chown(scratch, uid, gid)
    os.setgroups([])
    os.setgid(gid)
    os.setuid(uid)
    resource.setrlimit(resource.RLIMIT_NPROC, (64, 64))
