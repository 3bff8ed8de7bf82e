// The checksums alone, which scripts use to check an extension's own.
export const ZLIB = `
from binascii import crc32

def adler32(data, value=1, /):
    low, high = value & 0xFFFF, value >> 16 & 0xFFFF
    for byte in b"" + data:
        low += byte
        high += low
    return high % 65521 << 16 | low % 65521
`;
