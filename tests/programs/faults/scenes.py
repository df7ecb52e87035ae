"""scenes.py SCENE [ARGUMENT...]: faults that Python code brings about, and healthy look-alikes."""

import ctypes
import mmap
import os
import signal
import sys


def no_restype(path):
    library = ctypes.CDLL(path)
    library.handle_count(library.handle_open())


def no_argtypes(path):
    library = ctypes.CDLL(path)
    library.handle_open.restype = ctypes.c_void_p
    library.handle_count(library.handle_open())


def cut_string(path):
    ctypes.string_at(ctypes.CDLL(path).handle_name())


def cut_variable(path):
    ctypes.string_at(ctypes.CDLL(None).getenv(b"PYTHONUNBUFFERED"))


def declared(path):
    library = ctypes.CDLL(path)
    library.handle_open.restype = ctypes.c_void_p
    library.handle_count.argtypes = [ctypes.c_void_p]
    library.handle_count(library.handle_open())


def made_up_pointer(path):
    """With this much mapped, any 32 bits are the low half of some valid address."""
    with mmap.mmap(-1, 5 << 30, flags=mmap.MAP_PRIVATE, prot=mmap.PROT_READ):
        ctypes.CDLL(path).handle_count(0x7EADBEE0)


def null_string():
    ctypes.string_at(0)


def hole():
    import pointers

    hash(pointers.tuple_with_hole())


def racing_thread():
    import pointers
    import states

    rows = states.start_racing_thread()
    sum(range(1000000))
    hash(pointers.tuple_with_hole())
    return rows


def shrunk_file(path):
    with open(path, "w+b") as file:
        file.truncate(1 << 16)
        view = mmap.mmap(file.fileno(), 0)
        file.truncate(100)
        return view[20000]


def read_only_file(path):
    with open(path, "w+b") as file:
        file.truncate(1 << 16)
        libc = ctypes.CDLL(None)
        libc.mmap.restype = ctypes.c_void_p
        address = libc.mmap(None, 1 << 16, mmap.PROT_READ, mmap.MAP_SHARED, file.fileno(), 0)
        ctypes.memset(address, 1, 100)


def descend(depth):
    return list(map(descend, [depth + 1]))


def python_recursion():
    sys.setrecursionlimit(10**8)
    descend(0)


def killed():
    if os.fork() == 0:
        os.kill(os.getppid(), signal.SIGABRT)
        os._exit(0)
    signal.pause()


def self_signal():
    os.kill(os.getpid(), signal.SIGSEGV)


def raised_abort():
    signal.raise_signal(signal.SIGABRT)


def load(path):
    import importlib.util

    name = os.path.basename(path).split(".")[0]
    return importlib.util.module_from_spec(importlib.util.spec_from_file_location(name, path))


def call_in(path, function, *others):
    for other in others:
        load(other)
    getattr(load(path), function)()


def deep_call(path, function):
    ctypes.PyDLL(path, os.RTLD_DEEPBIND)[function]()


def beside(ending, *paths):
    """Loads libraries or extensions that do no harm, then waits or crashes elsewhere."""
    loaded = [ctypes.CDLL(path) for path in paths]
    if ending == "crash":
        import pointers

        pointers.null_read()
    print("ready", len(loaded))
    sys.stdin.read()


def start_openmp(*paths):
    for path in paths:
        ctypes.CDLL(path).omp_get_max_threads()


def bad_handle(first, second):
    ctypes.CDLL(first)
    ctypes.CDLL(second).handle_count(ctypes.create_string_buffer(8))


def mixed_copies(first, second):
    opener = ctypes.CDLL(first).handle_open
    opener.restype = ctypes.c_void_p
    ctypes.CDLL(second).handle_touch(ctypes.c_void_p(opener()))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
