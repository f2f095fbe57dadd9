"""Real libraries, called through their own headers."""

import sqlite3
import zlib

import pytest


def test_zlib(compiled):
    module = compiled("""
        # distutils: pkg_config = zlib
        from libc.string cimport memset
        from "zlib.h" cimport (crc32, z_stream, deflateInit, deflate, deflateEnd, deflateBound, Bytef, Z_FINISH,
                               Z_STREAM_END, ZLIB_VERSION, Z_BEST_COMPRESSION as BEST)

        version = ZLIB_VERSION

        def checksum(bytes data):
            return crc32(0, data, len=len(data))

        def compress(bytes data):
            cdef z_stream stream
            cdef int status
            memset(&stream, 0, sizeof(stream))
            deflateInit(&stream, BEST)
            output = bytearray(deflateBound(&stream, len(data)))
            stream.next_in, stream.avail_in = <Bytef *>data, len(data)
            stream.next_out, stream.avail_out = output, len(output)
            with nogil:
                status = deflate(&stream, Z_FINISH)
            deflateEnd(&stream)
            assert status == Z_STREAM_END
            return output[:stream.total_out]
    """)
    data = b"a rose is a rose " * 500
    assert module.checksum(data) == zlib.crc32(data)
    assert zlib.decompress(packed := module.compress(data)) == data and len(packed) < 200
    assert module.version.startswith(b"1.")


def test_sqlite_with_callbacks(compiled):
    module = compiled("""
        # distutils: libraries = sqlite3
        cimport "sqlite3.h" as sql

        cdef int add_row(void *rows, int count, char **values, char **names) noexcept with gil:
            (<list>rows).append({names[i].decode(): values[i].decode() for i in range(count)})
            return sql.SQLITE_OK

        cdef void shout(sql.sqlite3_context *context, int count, sql.sqlite3_value **values) noexcept with gil:
            cdef bytes text = (<bytes>sql.sqlite3_value_text(values[0])).upper()
            sql.sqlite3_result_text(context, text, len(text), sql.SQLITE_TRANSIENT)

        def query(bytes statement):
            cdef sql.sqlite3 *database
            cdef list rows = []
            sql.sqlite3_open(":memory:", &database)
            try:
                sql.sqlite3_create_function(database, "shout", 1, sql.SQLITE_UTF8, NULL, shout, NULL, NULL)
                if sql.sqlite3_exec(database, statement, add_row, <void *>rows, NULL) != sql.SQLITE_OK:
                    raise ValueError(sql.sqlite3_errmsg(database).decode())
                return rows
            finally:
                sql.sqlite3_close(database)

        version = <bytes>sql.sqlite3_version
    """)
    assert module.query(b"select shout('hi') as a, 6 * 7 as b") == [{"a": "HI", "b": "42"}]
    assert module.version[:2] == sqlite3.sqlite_version[:2].encode()
    with pytest.raises(ValueError, match="no such table: absent"):
        module.query(b"select * from absent")


def test_libyaml_with_its_nameless_unions(compiled):
    module = compiled("""
        # distutils: pkg_config = yaml-0.1
        from "yaml.h" cimport *

        def scalars(bytes text):
            cdef yaml_parser_t parser
            cdef yaml_event_t event
            found = []
            yaml_parser_initialize(&parser)
            yaml_parser_set_input_string(&parser, text, len(text))
            while yaml_parser_parse(&parser, &event) and event.type != YAML_STREAM_END_EVENT:
                if event.type == YAML_SCALAR_EVENT:
                    found.append((event.data.scalar.value[:event.data.scalar.length], event.start_mark.line))
                yaml_event_delete(&event)
            problem = parser.problem if parser.error else b""
            yaml_parser_delete(&parser)
            return found, problem
    """)
    assert module.scalars(b"a: 1\nb: [x]") == ([(b"a", 0), (b"1", 0), (b"b", 1), (b"x", 1)], b"")
    assert b"expected" in module.scalars(b"[a")[1]


def test_the_c_library_shares_its_types_with_shipped_declarations(compiled, tmp_path):
    module = compiled("""
        from libc.stdio cimport FILE, fclose
        from "<stdio.h>" cimport fopen, fprintf
        from "<errno.h>" cimport errno, ENOENT
        from "<sys/socket.h>" cimport bind, sockaddr
        cimport "<sys/stat.h>" as s

        def size_after_writing(bytes path):
            cdef FILE *file = fopen(path, "w")
            cdef s.struct_stat status
            fprintf(file, "%d", 12345)
            fclose(file)
            s.stat(path, &status)
            return status.st_size

        def failures():
            global errno
            cdef sockaddr address
            errno = 0
            fopen("", "r")
            return errno == ENOENT, bind(-1, &address, 0)
    """)
    assert module.size_after_writing(bytes(tmp_path / "out")) == 5
    assert module.failures() == (True, -1)
