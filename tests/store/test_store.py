"""The store on its own: what it returns is what was put, and it deletes only what it made."""

import os
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autoc_cache import MANIFESTS_PER_KEY, Store, key_of, open_store, size_cap
from autoc_cache.location import temporary_store
from autoc_cache.locks import lock, scratch, slot, try_lock
from autoc_cache.upkeep import clean, evict, items, total_size


@pytest.fixture
def store(tmp_path):
    return open_store(str(tmp_path / "cache"))


def add_entry(store, name, *shared, used=None):
    file = store.add(name.encode() * 10_000, ".bin")
    store.publish(key_of(name), {"files": [file, *shared], "name": name})
    if used is not None:
        os.utime(f"{store.root}/entries/{key_of(name)}", (used, used))
    return file


def names(store):
    return sorted(manifest["name"] for item in items(store, "entries") for manifest in store.manifests(item.name))


@settings(max_examples=40, deadline=None, database=None)
@given(data=st.binary(max_size=64), position=st.integers(min_value=0), truncate=st.booleans())
def test_any_damage_reads_as_absent(tmp_path_factory, data, position, truncate):
    store = Store(str(tmp_path_factory.mktemp("damage")))
    name = store.add(data, ".bin")
    assert store.get(name) == data
    with open(store.path(name), "r+b") as file:
        stored = bytearray(file.read())
        position %= len(stored)
        stored[position] ^= 1
        file.seek(0)
        file.truncate(position) if truncate else file.write(stored)
    assert store.get(name) is None


def test_file_that_is_moved_in_reads_like_one_that_is_put(store):
    with lock(store, key_of("k")), scratch(store, key_of("k")) as folder:
        with open(f"{folder}/large", "wb") as file:
            file.write(b"content" * 1000)
        store.move_in("some/name", f"{folder}/large")
    assert store.get("some/name") == b"content" * 1000


def test_file_under_another_name_or_writable_by_others_reads_as_absent(store):
    first, second, third = (store.add(data, ".bin") for data in (b"1", b"2", b"3"))
    os.replace(store.path(first), store.path(second))
    os.chmod(store.path(third), 0o646)
    assert store.get(second) is None and store.get(third) is None


def test_a_key_keeps_its_newest_manifests(store):
    for number in [*range(20), 15]:
        store.publish(key_of("key"), {"files": [], "number": number})
    numbers = [manifest["number"] for manifest in store.manifests(key_of("key"))]
    assert numbers[:3] == [15, 19, 18] and len(set(numbers)) == len(numbers) == MANIFESTS_PER_KEY


def test_eviction_goes_by_last_use_and_keeps_shared_files(store):
    shared = store.add(b"shared", ".bin")
    files = [add_entry(store, name, shared, used=when) for when, name in enumerate("abcd")]
    evict(store, total_size(store), time.time())
    assert names(store) == ["a", "b", "c", "d"]
    store.touch(key_of("a"))
    evict(store, 25_000, keep_since=time.time() + 1)
    assert names(store) == ["a", "d"] and total_size(store) <= 25_000
    assert [store.get(file) is not None for file in [*files, shared]] == [True, False, False, True, True]


def test_clean_by_choice_and_by_age(store):
    for name, used in [("old", 0), ("new", None), ("chosen", None)]:
        add_entry(store, name, used=used)
    assert clean(store, lambda manifest: manifest["name"] == "chosen") > 60_000
    clean(store, unused_since=time.time() - 100)
    assert names(store) == ["new"] and len(items(store, "files")) == 1


def test_clean_removes_only_its_own_files(store, tmp_path):
    add_entry(store, "a")
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / key_of("lookalike")).write_text("mine")
    os.symlink(outside, f"{store.root}/logs")
    os.symlink(outside, store.path(key_of("link")))
    strangers = [f"{store.folder}/{key_of('b')}", f"{store.root}/notes", store.path("notes.txt")]
    for path in strangers:
        open(path, "w").close()
    clean(store)
    assert all(map(os.path.exists, strangers)) and (outside / key_of("lookalike")).exists()
    assert total_size(store) == 0


def test_clean_spares_what_a_running_build_has_stored(store):
    add_entry(store, "old", used=0)
    key = key_of("running")
    with lock(store, key), scratch(store, key) as folder:
        unpublished = store.add(b"object", ".o")
        clean(store)
        assert os.path.isdir(folder) and store.get(unpublished) == b"object" and names(store) == []
        with try_lock(store, key) as free:
            assert not free


def test_slots_are_shared_out(store):
    with slot(store, "pool", 2), slot(store, "pool", 2), slot(store, "other", 1):
        assert len(items(store, "locks")) == 3


def test_store_comes_back_private_after_its_folder_is_deleted(store):
    os.rmdir(store.root)
    os.rmdir(store.folder)
    add_entry(store, "a")
    assert names(store) == ["a"] and os.stat(store.root).st_mode & 0o077 == 0


def test_temporary_store_avoids_a_name_that_is_open_to_others(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    taken = tmp_path / f"autoc-{os.geteuid()}"
    taken.mkdir()
    taken.chmod(0o777)
    store = temporary_store.__wrapped__()
    assert store.folder != str(taken) and store.is_trusted()


@pytest.mark.parametrize(("text", "size"), [("", 2 * 10**9), ("500M", 5 * 10**8), ("1.5gb", 15 * 10**8), ("42", 42)])
def test_size_cap(monkeypatch, text, size):
    monkeypatch.setenv("AUTOC_CACHE_SIZE", text)
    assert size_cap() == size
