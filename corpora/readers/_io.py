"""Reading of plain or gzipped files as bytes and text, within the size limits."""

import errno
import gzip
import io
import re
import zlib
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

import chardet

from ...common import InputError, limits
from ._source import ReadContext, Source

BLOCK_BYTES = 1 << 20
ENCODING_SAMPLE_LINES = 25
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "mac-roman", "cp874"]
ENCODINGS += [f"cp{page}" for page in range(1250, 1258)] + ["gb18030", "big5hkscs", "cp932", "euc-jp", "cp949"]


def check_size(location: object, size: int, compressed_size: int, max_size: int) -> None:
    """Raise InputError if `size` exceeds `max_size` or the compression ratio limit. All sizes are in bytes."""
    if size > max_size:
        raise InputError(f"{location} exceeds the size limit of {max_size // 10**9} GB. Split it into smaller files.")
    max_ratio = limits.MAX_COMPRESSION_RATIO
    if size > max(limits.MIN_RATIO_CHECK_BYTES, max_ratio * compressed_size):
        raise InputError(f"{location} exceeds the compression ratio limit of {max_ratio}. Decompress it first.")


def check_depth(location: object, depth: float) -> None:
    if depth > limits.MAX_NESTING_DEPTH:
        raise InputError(f"{location} exceeds the nesting limit of {limits.MAX_NESTING_DEPTH} levels. Flatten it.")


@contextmanager
def wrap_read_errors(location: object, *corruption_errors: type[Exception]) -> Iterator[None]:
    """Convert access errors and `corruption_errors` to InputError. Other I/O errors may be transient, and propagate."""
    try:
        yield
    except InputError:
        raise
    except (PermissionError, FileNotFoundError) as error:
        raise InputError(f"Cannot open {location}: {error.strerror}. Check the path and its permissions.") from error
    except corruption_errors as error:
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):  # EINVAL: seek to a corrupt offset
            raise
        raise InputError(f"{location} is corrupt or truncated ({str(error)[:200]}). Export it again.") from error


def get_suffix(path: Path) -> str:
    """Return the lowercase file suffix, ignoring a final ".gz"."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


class _LimitedGzipFile(gzip.GzipFile):
    """A gzip stream that checks the size limits after each read."""

    fileobj: Any

    def _check_limits(self, data: bytes) -> bytes:
        check_size(self.name, self.tell(), self.fileobj.tell(), limits.MAX_STREAMED_BYTES)
        return data

    def read(self, size: int | None = -1) -> bytes:
        return self._check_limits(super().read(size))

    def read1(self, size: int = -1) -> bytes:
        return self._check_limits(super().read1(size))


@contextmanager
def open_binary(path: Path) -> Iterator[Any]:
    with wrap_read_errors(path, OSError, EOFError, zlib.error), path.open("rb") as file:
        yield _LimitedGzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file


def read_prefix(path: Path) -> bytes:
    with open_binary(path) as file:
        return file.read(4096)


def read_bytes(path: Path) -> bytes:
    with open_binary(path) as file:
        file_size, buffer = path.stat().st_size, io.BytesIO()
        while buffer.write(file.read(BLOCK_BYTES)):
            check_size(path, max(file_size, buffer.tell()), file_size, limits.MAX_IN_MEMORY_BYTES)
    return buffer.getvalue()


def _read_encoding_sample(file: IO[bytes]) -> bytes:
    """Return the first block of a UTF-16 or UTF-32 file, or else the first non-ASCII lines."""
    lines: list[bytes] = []
    while len(lines) < ENCODING_SAMPLE_LINES and (block := file.read(BLOCK_BYTES) + file.readline(BLOCK_BYTES)):
        if not lines and (b"\0" in block[:2] or block.startswith((b"\xff\xfe", b"\xfe\xff"))):
            return block
        if not block.isascii():
            lines += [line for line in block.splitlines(keepends=True) if not line.isascii()]
    return b"".join(lines[:ENCODING_SAMPLE_LINES])


def _detect_encoding(file: IO[bytes], path: Path, context: ReadContext) -> str:
    sample = _read_encoding_sample(file)
    encoding = chardet.detect(sample, include_encodings=ENCODINGS, compat_names=False)["encoding"] or "utf-8"
    if encoding.startswith("utf"):
        return encoding if sample else context.encoding or encoding
    if context.encoding:
        return context.encoding
    non_ascii_runs = re.findall(r"[^\x00-\x7f]+", sample.decode(errors="replace"))
    if 2 * sum("\ufffd" in run for run in non_ascii_runs) <= len(non_ascii_runs):
        return "utf-8"  # mostly valid: decoding reports the line of the first invalid byte
    context.add_note(f"Guessed the encoding {encoding} for {{}}. If characters are wrong, set --encoding.", path)
    return encoding


def _decode_lines(file: IO[bytes], path: Path, context: ReadContext, max_length: int) -> Iterator[str]:
    if path not in context.detected_encodings:
        context.detected_encodings[path] = _detect_encoding(file, path, context)
    encoding, line_number = context.detected_encodings[path], 0
    file.seek(0)
    with io.TextIOWrapper(file, encoding, newline="") as stream:
        try:
            for line_number, line in enumerate(iter(partial(stream.readline, max_length), ""), 1):
                if len(line) == max_length:
                    raise InputError(f"{path}, line {line_number} exceeds the limit of {max_length:,} characters.")
                yield line
        except UnicodeError as error:
            line_number += getattr(error, "object", b"")[: getattr(error, "start", 0)].count(b"\n") + 1
            message = f"{path}, line {line_number} is not valid {encoding}. Fix the line, or set --encoding."
            raise InputError(message) from error


def read_lines(path: Path, context: ReadContext) -> Generator[str]:
    """Stream a file's lines, including their terminators."""
    with open_binary(path) as file:
        yield from _decode_lines(file, path, context, limits.MAX_LINE_LENGTH)


def decode_text(data: bytes, path: Path, context: ReadContext) -> str:
    return "".join(_decode_lines(io.BytesIO(data), path, context, limits.MAX_IN_MEMORY_BYTES))


def read_text(path: Path, context: ReadContext) -> str:
    return decode_text(read_bytes(path), path, context)


def read_directory(source: Source) -> dict[str, bytes]:
    """Return the contents of an extracted course export by relative POSIX path."""
    return {path.relative_to(source.path).as_posix(): read_bytes(path) for path in source.list_files()}
