#!/usr/bin/env python3
"""Plants learners' mistakes in Shadertoy JSON files, and counts how often `halfshade check` answers well.

A good answer is one error, on the line of the mistake, with its cure. If it has an edit, that has to compile.
"""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Report = dict[str, Any]


@dataclass
class Kind:
    """The mistake is `pattern` with its group `at` replaced. Both `replacement` and `cure` may name its groups."""

    name: str
    pattern: str
    replacement: str
    cure: str


KINDS = [
    Kind("missing `;`", r"^[ \t]+[\w.]+ *[-+*]?= [^;\n]*[\w)](?P<at>;)\s*\n\s*[a-zA-Z}]", "", "`;` is missing"),
    Kind("misspelt built-in", r"\b(?P<at>normalize)\(", "normalise", "did you mean `normalize`"),
    Kind("misspelt uniform", r"\b(?P<at>iResolution)\b", "iResoultion", "did you mean `iResolution`"),
    Kind("wrong swizzle", r"\biResolution\.(?P<at>xy)\b", "xw", "components are `xyz`"),
    Kind("HLSL function", r"\b(?P<at>mix)\(", "lerp", "here it is `mix`"),
    Kind("missing argument", r"\b(clamp|smoothstep)\([^(),\n]+,[^(),\n]+(?P<at>,[^(),\n]+)\)", "", "is missing"),
    Kind("int for float", r"\bfloat \w+ *= *(?P<at>(?P<n>[1-9]\d*|0)\.0?);", r"\g<n>", r"write `\g<n>.0`"),
    Kind("`%` on floats", r"(?P<at>\biTime *\* *(?P<n>\d*\.\d+))", r"(iTime % \g<n>)", r"`mod(iTime, \g<n>)`"),
    Kind("`=` for `==`", r"\bif *\([a-z]\w* *(?P<at>[<>]) *\d*\.\d*\)", "=", "write `==`"),
    Kind("missing alpha", r"\bvec4\((?:col|color|colour)(?P<at>, *1\.0?)\)", "", "3 of the 4 components"),
    Kind("scalar exponent", r"\bpow\(\w+, *(?P<at>vec3\((?P<n>\d*\.\d+)\))\)", r"\g<n>", r"write `vec3(\g<n>)`"),
    Kind("`;` in #define", r"^#define +(?P<macro>\w+) +[\d.]+(?P<at>) *$", ";", "remove the `;`"),
]


@dataclass
class Mistake:
    kind: Kind
    start: int
    end: int
    text: str
    line: int
    cure: str


def live_code(code: str) -> str:
    """The same text with comments, conditional branches and the bodies of macros blanked."""

    def blank(text: str) -> str:
        return re.sub(r"[^\n]", " ", text)

    lines, depth, is_continued = [], 0, False
    for line in re.sub(r"//[^\n]*|/\*.*?\*/", lambda comment: blank(comment[0]), code, flags=re.DOTALL).split("\n"):
        depth += bool(re.match(r"\s*#\s*if", line)) - bool(re.match(r"\s*#\s*endif", line))
        is_directive = line.lstrip().startswith("#") and not re.fullmatch(r"#define +\w+ +[\d.]+ *", line)
        lines.append(line if depth == 0 and not is_directive and not is_continued else blank(line))
        is_continued = line.endswith("\\")
    return "\n".join(lines)


def plant(kind: Kind, code: str, chance: random.Random) -> Mistake | None:
    live = live_code(code)
    places = list(re.finditer(kind.pattern, live, re.MULTILINE))
    if "macro" in kind.pattern:
        # Elsewhere a second semicolon is harmless.
        places = [place for place in places if re.search(rf"\b{place['macro']} *[-+*/),]", live)]
    if not places:
        return None
    place = chance.choice(places)
    start, end = place.span("at")
    return Mistake(
        kind, start, end, place.expand(kind.replacement), code.count("\n", 0, start) + 1, place.expand(kind.cure)
    )


def passes_of(document: Report) -> list[Report]:
    passes: list[Report] = document.get("Shader", document)["renderpass"]
    return passes


def image_of(document: Report) -> Report:
    return next(one for one in passes_of(document) if one["type"] == "image")


def check(binary: str, shaders: list[tuple[Report, str]]) -> list[list[Report]]:
    """The errors of each document, with this code in its image pass."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{index}.json") for index in range(len(shaders))]
        for path, (document, code) in zip(paths, shaders):
            copy = json.loads(json.dumps(document))
            image_of(copy)["code"] = code
            path.write_text(json.dumps(copy))
        command = [binary, "check", "--json", *map(str, paths)]
        lines = subprocess.run(command, capture_output=True, text=True, check=False).stdout.splitlines()
    return [[one for one in json.loads(line)["diagnostics"] if one["severity"] == "error"] for line in lines]


def planted(code: str, mistakes: list[Mistake]) -> str:
    for mistake in sorted(mistakes, key=lambda one: -one.start):
        code = code[: mistake.start] + mistake.text + code[mistake.end :]
    return code


def mended(code: str, errors: list[Report]) -> str:
    lines = code.split("\n")
    for edit in [edit for error in errors for edit in error["fix"]["edits"]]:
        row, start = edit["at"]["line"] - 1, edit["at"]["column"] - 1
        lines[row] = lines[row][:start] + edit["text"] + lines[row][start + edit["at"]["length"] :]
    return "\n".join(lines)


def is_good(errors: list[Report], mistakes: list[Mistake]) -> bool:
    def tells(error: Report, mistake: Mistake) -> bool:
        return error["line"] == mistake.line and mistake.cure in " ".join([error["message"], *error["hints"]])

    return len(errors) == len(mistakes) and all(any(tells(error, one) for error in errors) for one in mistakes)


def score(binary: str, name: str, trials: list[tuple[Report, list[Mistake]]]) -> bool:
    texts = [(document, planted(image_of(document)["code"], mistakes)) for document, mistakes in trials]
    # Desktop GLSL takes an int for a float, so not all that is planted is a mistake.
    refused = [one for one in zip(trials, texts, check(binary, texts)) if one[2]]
    good, fixes = 0, []
    for (document, mistakes), (_, code), errors in refused:
        if not is_good(errors, mistakes):
            lines = [code.split("\n")[one.line - 1].strip()[:100] for one in mistakes]
            told = [(error["line"], error["message"]) for error in errors[:4]]
            print(f"{name}: {[one.line for one in mistakes]} {lines}: {told}", file=sys.stderr)
        elif all(error["fix"] for error in errors):
            fixes.append((document, mended(code, errors)))
        good += is_good(errors, mistakes)
    working = sum(not errors for errors in check(binary, fixes))
    print(f"| {name} | {good} of {len(refused)} | {working} of {len(fixes)} |", flush=True)
    return good >= 0.95 * len(refused) and working == len(fixes)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--bin", default="target/release/halfshade")
    parser.add_argument("--shaders", type=int, default=300, help="for each kind")
    given = parser.parse_args()

    chance, paths = random.Random(1), sorted(given.folder.glob("*.json"))
    chance.shuffle(paths)
    documents = [json.loads(path.read_text()) for path in paths]
    for image in map(image_of, documents):
        image["code"] = re.sub(r"\r\n?", "\n", image["code"])

    def trials(kinds: list[Kind], count: int) -> list[tuple[Report, list[Mistake]]]:
        found: list[tuple[Report, list[Mistake]]] = []
        for document in documents:
            if len(found) == given.shaders:
                break
            mistakes = [plant(kind, image_of(document)["code"], chance) for kind in kinds]
            by_line = {mistake.line: mistake for mistake in mistakes if mistake}
            if len(by_line) >= count:
                found.append((document, chance.sample(list(by_line.values()), count)))
        return found

    print("| Mistake | Answered well | Edits that compile |\n|---|---|---|")
    results = [score(given.bin, kind.name, trials([kind], 1)) for kind in KINDS]
    results.append(score(given.bin, "three at once", trials(KINDS, 3)))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
