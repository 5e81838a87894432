"""Ways to damage a valid input: as bytes, as a tree of values, and as an archive of arrays."""

import io
import math
import re
import zipfile

import numpy as np

NUMBERS = (0, -1, 1, 255, 20_000, 2**31 - 1, -(2**31), 9_999_999_999, 2**63, 1e9, 1e308, -1e308, 5e-324, 1e-9, 0.5)
ODDITIES = (*NUMBERS, math.nan, math.inf, None, True, "", "a" * 300, "\0\n", "text", b"\xff", [], {}, [[]], [None])
WORDS = (*(str(each).encode() for each in NUMBERS), b"nan", b"inf", b"1e999", b"9" * 5000, b"", b"-", b"*", b"?", b"'")
TYPES = ("f2", "f8", ">f4", "i1", "u8", "c8", "?", "U3", "S3", "M8[s]", "V4", "f4,f4")
TOKEN = re.compile(rb'-?\d+(?:\.\d+)?|(?<=")[^"<>:,]*(?=")')


def in_bytes(dice, data):
    for _ in range(dice.choice((1, 1, 2, 4))):
        # The ends hold the headers, and a zip archive's directory.
        near = int(dice.expovariate(1 / 150))
        start = dice.choice((near, -near, *dice.choices(range(len(data) + 1), k=2))) % (len(data) + 1)
        stop, other = start + int(dice.expovariate(1 / 12)), dice.randrange(len(data) + 1)
        match dice.randrange(12):
            case 0:
                data = data[:start]
            case 1:
                data = data[:start] + data[stop:]
            case 2:
                piece = dice.choice((data[start:stop][:30], data[start : start + 1], b"\n", b" ")) or b"0"
                data = data[:start] + piece * dice.choice((2, 100, 60_000 // len(piece))) + data[stop:]
            case 3:
                data = data[:start] + data[other : other + stop - start] + data[start:]
            case 4 | 5 | 6:
                patch = dice.choice((dice.randbytes(1), dice.randbytes(2), b"\xff" * 4, b"\0" * 4, b"\n"))
                data = data[:start] + patch + data[start + len(patch) :]
            case 7:
                lines = data.splitlines(True) or [b""]
                lines.insert(dice.randrange(len(lines)), dice.choice(lines))
                del lines[dice.randrange(len(lines))]
                data = b"".join(lines)
            case _ if token := TOKEN.search(data, start):
                word = dice.choice((*WORDS, *TOKEN.findall(data, other, other + 200)))
                data = data[: token.start()] + word + data[token.end() :]
    return data


def in_tree(dice, value):
    """A copy of plain data, with one value replaced, left out or repeated."""
    if not value or not isinstance(value, dict | list) or dice.random() < 0.05:
        return dice.choice(ODDITIES)
    value, key = value.copy(), dice.choice(list(value) if isinstance(value, dict) else range(len(value)))
    match dice.randrange(15):
        case 0:
            del value[key]
        case 1 if isinstance(value, list):
            value += [value[key]] * dice.choice((1, 50))
        case _:
            value[key] = in_tree(dice, value[key])
    return value


def in_arrays(dice, arrays):
    """An `.npz` file with one of these arrays damaged."""
    members, name = {name: _npy(array) for name, array in arrays.items()}, dice.choice(sorted(arrays))
    match dice.randrange(12):
        case 0:
            del members[name]
        case 1:
            members[name] = in_bytes(dice, members[name])
        case 2:
            members[name] = promising(10**12)
        case _:
            members[name] = _npy(_changed(dice, arrays[name].copy()))
    return zipped({f"{name}.npy": data for name, data in members.items()})


def _changed(dice, array):
    flat, numeric = array.reshape(-1), array.dtype.kind in "fi"
    with np.errstate(all="ignore"):
        match dice.randrange(7):
            case 0:
                return np.zeros(array.shape, dice.choice(TYPES))
            case 1:
                return dice.choice((flat[:0], flat[:1], flat[1:], flat[0], flat[:, None], flat[::-1], np.tile(flat, 2)))
            case 2 if numeric:
                return array.astype(dice.choice(TYPES[:6]), order="F")
            case 3 | 4 if numeric:
                return array * dice.choice((0, -1, 1e-30, 1e-5, 10, 1e4, 1e30))
    odd = (
        (0, -1, 1e-38, 3e38, math.nan, math.inf) if array.dtype.kind != "U" else ("", "\n", "unknown", "arrow", flat[0])
    )
    with np.errstate(all="ignore"):
        flat[dice.randrange(len(flat))] = np.array(dice.choice(odd)).astype(array.dtype)
    return flat.reshape(array.shape)


def promising(count):
    """The header of an array, and none of its values."""
    header = {"descr": "<f4", "fortran_order": False, "shape": (count,)}
    np.lib.format.write_array_header_1_0(file := io.BytesIO(), header)
    return file.getvalue()


def npz(arrays):
    return zipped({f"{name}.npy": _npy(array) for name, array in arrays.items()})


def _npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def zipped(members, method=zipfile.ZIP_STORED):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data, method)  # with no date, so that a seed gives the same bytes
    return file.getvalue()
