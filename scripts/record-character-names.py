"""Write runtime/scenario/syntax/character-names.json: Unicode's names for the characters that scripts most often name.

usage: python3 scripts/record-character-names.py
"""
import json
import unicodedata
from pathlib import Path

RANGES = """0000-017F 0300-030C 0391-03C9 0410-044F 2000-2030 20AC-20AC 2122-212B 2190-2194 221A-221E 2260-2265 2600-2606
2660-2667 2713-2717 2764-2764 FEFF-FEFF FFFD-FFFD 1D11E-1D11E 1F389-1F389 1F408-1F415 1F44D-1F44D 1F4A9-1F4A9 1F600-1F60E 1F680-1F680"""

blocks = {}
for first, last in (each.split("-") for each in RANGES.split()):
    points = range(int(first, 16), int(last, 16) + 1)
    blocks[first] = ",".join(unicodedata.name(chr(point), "") for point in points)
target = Path(__file__).parent.parent / "runtime/scenario/syntax/character-names.json"
target.write_text(json.dumps(blocks, indent=2) + "\n")
