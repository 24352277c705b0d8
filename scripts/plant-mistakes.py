#!/usr/bin/env python3
"""Inserts typical beginners' mistakes into Shadertoy JSON files, and counts how often `halfshade check` answers well.

A good answer is exactly one error, on the line of the mistake, with the expected advice. If the error suggests a fix,
the fixed shader must compile.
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
class MistakeKind:
    """A type of mistake, which is made by replacing the group `at` of a match of `pattern` with `replacement`.

    The error must contain `advice`. Both `replacement` and `advice` may refer to the groups of the pattern.
    """

    name: str
    pattern: str
    replacement: str
    advice: str


MISTAKE_KINDS = [
    MistakeKind("missing `;`", r"^[ \t]+[\w.]+ *[-+*]?= [^;\n]*[\w)](?P<at>;)\s*\n\s*[a-zA-Z}]", "", "`;` is missing"),
    MistakeKind("misspelt built-in", r"\b(?P<at>normalize)\(", "normalise", "did you mean `normalize`"),
    MistakeKind("misspelt uniform", r"\b(?P<at>iResolution)\b", "iResoultion", "did you mean `iResolution`"),
    MistakeKind("wrong swizzle", r"\biResolution\.(?P<at>xy)\b", "xw", "components are `xyz`"),
    MistakeKind("HLSL function", r"\b(?P<at>mix)\(", "lerp", "in GLSL, write `mix`"),
    MistakeKind("missing argument", r"\b(clamp|smoothstep)\([^(),\n]+,[^(),\n]+(?P<at>,[^(),\n]+)\)", "", "is missing"),
    MistakeKind("int for float", r"\bfloat \w+ *= *(?P<at>(?P<n>[1-9]\d*|0)\.0?);", r"\g<n>", r"write `\g<n>.0`"),
    MistakeKind("`%` on floats", r"(?P<at>\biTime *\* *(?P<n>\d*\.\d+))", r"(iTime % \g<n>)", r"`mod(iTime, \g<n>)`"),
    MistakeKind("`=` for `==`", r"\bif *\([a-z]\w* *(?P<at>[<>]) *\d*\.\d*\)", "=", "write `==`"),
    MistakeKind("missing alpha", r"\bvec4\((?:col|color|colour)(?P<at>, *1\.0?)\)", "", "takes 4 components"),
    MistakeKind("scalar exponent", r"\bpow\(\w+, *(?P<at>vec3\((?P<n>\d*\.\d+)\))\)", r"\g<n>", r"write `vec3(\g<n>)`"),
    MistakeKind("`;` in #define", r"^#define +(?P<macro>\w+) +[\d.]+(?P<at>) *$", ";", "remove the `;`"),
]


@dataclass
class Mistake:
    """One mistake in one shader: `text` replaces the characters from `start` to `end`, which are on `line`."""

    kind: MistakeKind
    start: int
    end: int
    text: str
    line: int
    advice: str


def unconditional_code(code: str) -> str:
    """Returns `code` with spaces in place of its comments, `#if` blocks and directives, except numeric `#define`s."""

    def blank(text: str) -> str:
        return re.sub(r"[^\n]", " ", text)

    lines = []
    depth = 0
    is_continued = False
    for line in re.sub(r"//[^\n]*|/\*.*?\*/", lambda comment: blank(comment[0]), code, flags=re.DOTALL).split("\n"):
        depth += bool(re.match(r"\s*#\s*if", line)) - bool(re.match(r"\s*#\s*endif", line))
        is_directive = line.lstrip().startswith("#") and not re.fullmatch(r"#define +\w+ +[\d.]+ *", line)
        lines.append(line if depth == 0 and not is_directive and not is_continued else blank(line))
        is_continued = line.endswith("\\")
    return "\n".join(lines)


def plant(kind: MistakeKind, code: str, rng: random.Random) -> Mistake | None:
    """Chooses a random location in `code` for a mistake of this `kind`. Returns None if there is no suitable one."""
    searchable = unconditional_code(code)
    matches = list(re.finditer(kind.pattern, searchable, re.MULTILINE))
    if "macro" in kind.pattern:
        # The extra semicolon is an error only if the macro is used in the middle of an expression.
        matches = [match for match in matches if re.search(rf"\b{match['macro']} *[-+*/),]", searchable)]
    if not matches:
        return None
    match = rng.choice(matches)
    start, end = match.span("at")
    return Mistake(
        kind, start, end, match.expand(kind.replacement), code.count("\n", 0, start) + 1, match.expand(kind.advice)
    )


def render_passes(document: Report) -> list[Report]:
    """Returns the passes of a Shadertoy JSON document, with or without a "Shader" object around it."""
    passes: list[Report] = document.get("Shader", document)["renderpass"]
    return passes


def image_pass(document: Report) -> Report:
    return next(render_pass for render_pass in render_passes(document) if render_pass["type"] == "image")


def check(binary: str, shaders: list[tuple[Report, str]]) -> list[list[Report]]:
    """Runs `halfshade check` on each document with the given code as its image pass, and returns each one's errors."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{index}.json") for index in range(len(shaders))]
        for path, (document, code) in zip(paths, shaders):
            copy = json.loads(json.dumps(document))
            image_pass(copy)["code"] = code
            path.write_text(json.dumps(copy))
        command = [binary, "check", "--json", *map(str, paths)]
        lines = subprocess.run(command, capture_output=True, text=True, check=False).stdout.splitlines()
    diagnostics = [json.loads(line)["diagnostics"] for line in lines]
    return [[error for error in shader if error["severity"] == "error"] for shader in diagnostics]


def apply_mistakes(code: str, mistakes: list[Mistake]) -> str:
    """Returns `code` with `mistakes` in it. They are applied from last to first, so that their offsets stay valid."""
    for mistake in sorted(mistakes, key=lambda mistake: -mistake.start):
        code = code[: mistake.start] + mistake.text + code[mistake.end :]
    return code


def apply_fixes(code: str, errors: list[Report]) -> str:
    """Returns `code` with the suggested fix of each of `errors` applied."""
    lines = code.split("\n")
    for edit in [edit for error in errors for edit in error["fix"]["edits"]]:
        row = edit["at"]["line"] - 1
        start = edit["at"]["column"] - 1
        lines[row] = lines[row][:start] + edit["text"] + lines[row][start + edit["at"]["length"] :]
    return "\n".join(lines)


def is_good(errors: list[Report], mistakes: list[Mistake]) -> bool:
    """Whether there is exactly one error for each mistake, on its line and with its advice."""

    def reports(error: Report, mistake: Mistake) -> bool:
        return error["line"] == mistake.line and mistake.advice in " ".join([error["message"], *error["hints"]])

    all_reported = all(any(reports(error, mistake) for error in errors) for mistake in mistakes)
    return all_reported and len(errors) == len(mistakes)


def score(binary: str, name: str, trials: list[tuple[Report, list[Mistake]]]) -> bool:
    """Checks each shader of `trials` with its mistakes, and prints the results as a table row called `name`.

    Returns whether at least 95% of the answers are good and every suggested fix compiles.
    """
    texts = [(document, apply_mistakes(image_pass(document)["code"], mistakes)) for document, mistakes in trials]
    # Desktop GLSL converts an int to a float, so some of the changed shaders are still valid.
    results = zip(trials, texts, check(binary, texts))
    rejected = [(trial, text, errors) for trial, text, errors in results if errors]
    good = 0
    fixes = []
    for (document, mistakes), (_, code), errors in rejected:
        if not is_good(errors, mistakes):
            lines = [code.split("\n")[mistake.line - 1].strip()[:100] for mistake in mistakes]
            reported = [(error["line"], error["message"]) for error in errors[:4]]
            print(f"{name}: {[mistake.line for mistake in mistakes]} {lines}: {reported}", file=sys.stderr)
        elif all(error["fix"] for error in errors):
            fixes.append((document, apply_fixes(code, errors)))
        good += is_good(errors, mistakes)
    working = sum(not errors for errors in check(binary, fixes))
    print(f"| {name} | {good} of {len(rejected)} | {working} of {len(fixes)} |", flush=True)
    return good >= 0.95 * len(rejected) and working == len(fixes)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--bin", default="target/release/halfshade")
    parser.add_argument("--shaders", type=int, default=300, help="the number of shaders for each kind of mistake")
    args = parser.parse_args()

    rng = random.Random(1)
    paths = sorted(args.folder.glob("*.json"))
    rng.shuffle(paths)
    documents = [json.loads(path.read_text()) for path in paths]
    for image in map(image_pass, documents):
        image["code"] = re.sub(r"\r\n?", "\n", image["code"])

    def trials(kinds: list[MistakeKind], count: int) -> list[tuple[Report, list[Mistake]]]:
        """Returns up to `--shaders` documents, each with `count` mistakes of these `kinds` on different lines."""
        found: list[tuple[Report, list[Mistake]]] = []
        for document in documents:
            if len(found) == args.shaders:
                break
            mistakes = [plant(kind, image_pass(document)["code"], rng) for kind in kinds]
            by_line = {mistake.line: mistake for mistake in mistakes if mistake}
            if len(by_line) >= count:
                found.append((document, rng.sample(list(by_line.values()), count)))
        return found

    print("| Mistake | Answered well | Edits that compile |\n|---|---|---|")
    results = [score(args.bin, kind.name, trials([kind], 1)) for kind in MISTAKE_KINDS]
    results.append(score(args.bin, "three at once", trials(MISTAKE_KINDS, 3)))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
