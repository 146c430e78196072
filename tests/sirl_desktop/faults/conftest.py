"""Faults of the disk, each as a context manager on a study's folder. None needs special rights."""

import ctypes
import resource
import shutil
from contextlib import contextmanager

import pytest


@contextmanager
def no_space(folder):
    """Writes beyond a file's first bytes fail, in this process and its children."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2000, limits[1]))
    try:
        yield "has space"
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@contextmanager
def read_only(folder):
    """Root's capabilities are put aside meanwhile, so that the permissions bind it too."""
    libc, header, sets = ctypes.CDLL(None), (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
    assert libc.capget(header, sets) == 0
    effective, sets[0] = sets[0], 0
    folders = [folder, *filter(lambda path: path.is_dir(), folder.rglob("*"))]
    for each in folders:
        each.chmod(0o555)
    assert libc.capset(header, sets) == 0
    try:
        yield "can be written to"
    finally:
        sets[0] = effective
        libc.capset(header, sets)
        for each in folders:
            each.chmod(0o755)


@contextmanager
def moved(folder):
    away = folder.rename(folder.with_name("away"))
    yield "put it back"
    assert not folder.exists()
    away.rename(folder)


@contextmanager
def unplugged(folder):
    """The empty mount point stays, and files that were open are no longer those that come back."""
    away = shutil.copytree(folder, folder.with_name("away"))
    shutil.rmtree(folder)
    folder.mkdir()
    yield "put it back"
    folder.rmdir()
    away.rename(folder)


@pytest.fixture(params=[no_space, read_only, moved, unplugged])
def fault(request):
    """On entering, it gives words that the message must have."""
    return request.param
