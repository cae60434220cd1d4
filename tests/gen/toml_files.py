"""Usage: toml_files.py SEED COUNT

Compares kernpipe's TOML reader with tomllib on generated files, whole and damaged. Each file is read as a spec of
the type `local`, whose keys target-spec prints unchecked. KERNPIPE_HOME must name a scratch folder.
"""

import datetime
import json
import os
import random
import re
import subprocess
import sys
import tomllib
from pathlib import Path

PIECES = ["a", "MI300X", " ", " ; ", " # ", "#", "=", ":", "[x]", "]", "{", ",", ".", "\t", "é", "图", "😀", "x" * 210]
ESCAPES = [r"\n", r"\t", r"\"", r"\\", r"\b", r"\f", r"\r", r"\u00e9", r"\U0001F600", r"\u007F", "'"]
WORDS = ["0", "-0", "+17", "1_000", "0xdead_BEEF", "0o17", "0b101", "-9223372036854775808", "3.10", "-0.0", "1e3",
         "+6.02E+2_3", "1_0.2_5e-07", "inf", "-inf", "nan", "true", "false", "2026-01-02", "03:04:05.5",
         "2026-01-02T03:04:05Z", "2026-01-02 03:04:05-07:00"]
DAMAGE = list("\"'[]{},.=#;\\ \n\r\t_-+0e:") + ['"""', "'''", "[[", "\0", "\x7f", ""]


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.keys = 0

    def some(self, choices, most=5):
        return "".join(self.pick(choices) for _ in range(self.random.randint(0, most)))

    def blank(self):
        return self.pick(["", " ", " ", "  ", "\t"])

    def line_end(self):
        return self.blank() + self.pick(["", "", "#" + self.some(PIECES + ["'", '"'])]) + "\n"

    def key_part(self):
        """Often one of a few, so that tables are reopened and keys collide."""
        self.keys += 1
        if self.random.random() < 0.35:
            return self.pick(["a", "b", '"a"', "'b'", "1", '""'])
        return self.pick([f"k{self.keys}", f"k-{self.keys}_" + self.pick(["", "y" * 95, "y" * 220]),
                          f'"{self.keys}{self.some(PIECES + ESCAPES)}"', f"'{self.keys}{self.some(PIECES)}'"])

    def key(self):
        return (self.blank() + "." + self.blank()).join(self.key_part() for _ in range(self.pick([1, 1, 1, 2, 3])))

    def string(self):
        lines = ["\n", "\nkey = 1\n", "\n[table]\n", "\n  ; "]
        return self.pick([
            '"' + self.some(PIECES + ESCAPES) + '"',
            "'" + self.some(PIECES + ['"', "\\"]) + "'",
            '"""' + self.some(PIECES + ESCAPES + lines + ['""x', "\\ \n\n  "]) + self.some(['"'], 2) + '"""',
            "'''" + self.some(PIECES + lines + ["''x", "\\"]) + self.some(["'"], 2) + "'''"])

    def gap(self):
        return self.pick([self.blank(), self.line_end() + self.blank()])

    def value(self, depth=0):
        kind = self.random.random()
        count = self.random.randint(0, 3)
        if kind < 0.2 and depth < 3:
            items = ",".join(self.gap() + self.value(depth + 1) + self.gap() for _ in range(count))
            return "[" + items + (self.pick(["", ","]) if count else "") + self.gap() + "]"
        if kind < 0.3 and depth < 3:
            return "{" + ",".join(self.pair(depth + 1) for _ in range(count)) + self.blank() + "}"
        return self.string() if kind < 0.65 else self.pick(WORDS)

    def pair(self, depth=0):
        return self.blank() + self.key() + self.blank() + "=" + self.blank() + self.value(depth)

    def header(self):
        brackets = self.pick([1, 1, 2])
        return self.blank() + "[" * brackets + self.blank() + self.key() + self.blank() + "]" * brackets

    def document(self):
        lines = (self.pick([self.pair, self.pair, self.header, self.blank])() for _ in range(self.random.randint(1, 9)))
        text = "".join(line + self.line_end() for line in lines)
        return text[:self.pick([None, -1])].replace("\n", self.pick(["\n", "\r\n"]))

    def damage(self, text):
        marks = [found.start() for found in re.finditer(r"[^xy]", text)] or [0]
        at = self.pick(marks)
        return text[:at] + self.pick(DAMAGE) + text[at + self.pick([0, 1]):]


def same(ours, theirs):
    if isinstance(theirs, dict):
        return isinstance(ours, dict) and ours.keys() == theirs.keys() and all(same(ours[k], theirs[k]) for k in ours)
    if isinstance(theirs, list):
        return isinstance(ours, list) and len(ours) == len(theirs) and all(map(same, ours, theirs))
    if isinstance(ours, str) and isinstance(theirs, (float, datetime.date, datetime.time)):
        ours = tomllib.loads("x = " + ours)["x"]  # JSON has no form for these, so they come as written
    return repr(ours) == repr(theirs)


def strings_in(value):
    if isinstance(value, (dict, list)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings_in(item)
    elif isinstance(value, str):
        yield value


def is_ini(text, ours, complaint):
    """Whether the line that tomllib stopped at has a `;` comment, or a value that was taken as it is written."""
    found = re.search(r"at line (\d+)", complaint)
    line = text.split("\n")[int(found[1]) - 1 if found else -1]
    return ";" in line or any(s and re.search(r"(^|[=\[,])\s*" + re.escape(s), line) for s in strings_in(ours))


def compare(path, text, bom):
    """Returns the outcome's name, or raises."""
    path.write_bytes((bom + text).encode())
    done = subprocess.run(["target-spec", "show", path.stem], capture_output=True)
    try:
        theirs, complaint = tomllib.loads(text), None
        del theirs["type"]
    except tomllib.TOMLDecodeError as error:
        theirs, complaint = None, str(error)
    if done.returncode:
        assert done.returncode == 2 and re.search(rb"\.toml:\d+: .*; ", done.stderr), done.stderr
        assert complaint or re.search(rb"64 bits|no usable character", done.stderr), done.stderr
        return "refused"
    ours = {k: v for k, v in json.loads(done.stdout).items() if k not in ("type", "name", "spec_type", "path")}
    assert is_ini(text, ours, complaint) if complaint else same(ours, theirs), (ours, theirs, complaint)
    return "ini" if complaint else "same"


def main(seed, count):
    path = Path(os.environ["KERNPIPE_HOME"], "specs", "made.toml")
    path.parent.mkdir(parents=True, exist_ok=True)
    writer = Writer(seed)
    outcomes = {"same": 0, "refused": 0, "ini": 0}
    for _ in range(count):
        whole = writer.document()
        for text in (whole, writer.damage(whole)):
            try:
                outcomes[compare(path, 'type = "local"\n' + text, writer.pick(["", "\ufeff"]))] += 1
            except AssertionError as error:
                sys.exit(f"{text!r}\n{error}")
    print(json.dumps(outcomes))


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]))
