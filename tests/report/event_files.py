"""Takes a run's files of events apart, without TensorBoard."""

import struct


def crc32c(content):
    crc = 0xFFFFFFFF
    for byte in content:
        crc ^= byte
        for _ in range(8):
            crc = (crc >> 1) ^ (0x82F63B78 * (crc & 1))
    return crc ^ 0xFFFFFFFF


def varint(content, at):
    value = shift = 0
    while content[at] & 0x80:
        value |= (content[at] & 0x7F) << shift
        shift, at = shift + 7, at + 1
    return value | content[at] << shift, at + 1


def fields(message):
    """A protocol buffer, by field number."""
    found, at = {}, 0
    while at < len(message):
        number, kind = divmod(message[at], 8)
        if kind in (1, 5):
            layout = "<d" if kind == 1 else "<f"
            found[number], at = struct.unpack_from(layout, message, at + 1)[0], at + 1 + struct.calcsize(layout)
            continue
        found[number], at = varint(message, at + 1)
        if kind == 2:
            found[number], at = message[at : at + found[number]], at + found[number]
    return found


def take_checked(file, size):
    content = file.read(size)
    crc = crc32c(content)
    if file.read(4) != struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) % 2**32):
        raise AssertionError(f"{file.name} has a wrong checksum before byte {file.tell()}")
    return content


def records_of(path):
    with path.open("rb") as file:
        while file.peek(1):
            yield take_checked(file, *struct.unpack("<Q", take_checked(file, 8)))


def read_files(folder):
    """The records of each file, in the order in which TensorBoard reads the files."""
    return [list(records_of(path)) for path in sorted(folder.glob("events.out.tfevents.*.clseq"))]


def scalars_of(records):
    """The steps and values of each tag. The first two records open the file."""
    scalars = {}
    for event in map(fields, records[2:]):
        value = fields(fields(event[5])[1])
        scalars.setdefault(value[1].decode(), []).append((event[2], value[2]))
    return scalars
