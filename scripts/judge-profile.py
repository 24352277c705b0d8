#!/usr/bin/env python3
"""Compares `halfshade profile` with a GPU's times.

`write` takes one-pass Shadertoy JSON files whose dearest functions call no other, and writes for each such function one
copy without its work and one that does it twice. `time` times those. Removal may change how far a ray is marched, and
doubling does not, so the second is the truer measure of a share.
"""

import argparse
import json
import re
import subprocess
from pathlib import Path
from typing import Any

FLOATS = r"(?:float|vec[234])"
LEAST_SHARE = 0.03


def run(binary: str, *arguments: str | Path) -> Any:
    done = subprocess.run([binary, *map(str, arguments)], capture_output=True, text=True, timeout=60, check=False)
    return json.loads(done.stdout) if done.returncode == 0 and done.stdout.startswith("{") else done.returncode == 0


def variants(code: str, name: str, others: list[str]) -> dict[str, str] | None:
    """None unless it is one function of floats, which calls none of `others`."""
    heads = list(re.finditer(rf"\b({FLOATS})\s+{name}\s*\(([^()]*)\)\s*\{{", code))
    if len(heads) != 1 or len(re.findall(rf"\b\w+\s+{name}\s*\([^()]*\)\s*\{{", code)) != 1:
        return None
    head, depth, end = heads[0], 1, heads[0].end()
    while depth:
        depth, end = depth + {"{": 1, "}": -1}.get(code[end], 0), end + 1
    parameters = [
        re.fullmatch(rf"\s*(?:const\s+)?(?:in\s+)?({FLOATS})\s+(\w+)\s*", part) for part in head[2].split(",")
    ]
    given = [(found[1], found[2]) for found in parameters if found]
    if len(given) < len(parameters) or any(re.search(rf"\b{other}\s*\(", code[head.end() : end]) for other in others):
        return None
    cheap = " + ".join(f"float({parameter})" for _, parameter in given)
    # The mouse is at zero, which no compiler can know.
    calls = [f"{name}_once({', '.join(parameter + more for _, parameter in given)})" for more in ("", " + iMouse.x")]
    once = code[: head.start()] + head[0].replace(f" {name}", f" {name}_once", 1) + code[head.end() : end]
    return {
        "removed": f"{code[: head.end()]} return {head[1]}({cheap}); }}{code[end:]}",
        "doubled": f"{once} {head[0]} return {calls[0]} + iMouse.x * {calls[1]}; }}{code[end:]}",
    }


def write(binary: str, folder: Path, shaders: list[Path], count: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    shares: dict[str, dict[str, float]] = {}
    for path in shaders:
        document = json.loads(path.read_text())
        image, *more = document.get("Shader", document)["renderpass"]
        if more or image["inputs"] or "Sound" in image["code"] or image["code"].count("for") < 2:
            continue
        functions = (run(binary, "profile", path, "--size", "64x36", "--json") or {"functions": []})["functions"]
        code, names = (
            re.sub(r"//[^\n]*|/\*.*?\*/", "", image["code"], flags=re.DOTALL),
            [one["name"] for one in functions],
        )
        dear = {one["name"]: one["share"] for one in functions if one["share"] >= LEAST_SHARE}
        copies = {name: found for name in dear if (found := variants(code, name, names))}
        if len(copies) < 2 or names[0] not in copies:
            continue
        texts = {f"{name}.{kind}": text for name, found in copies.items() for kind, text in found.items()}
        files = {folder / f"{path.stem}.{label}.glsl": text for label, text in {"whole": code, **texts}.items()}
        for file, text in files.items():
            file.write_text(text)
        # No copy may loop for long on a GPU.
        small = ["--size", "64x36", "--time", "2.5", "--loop-budget", "20000", "-o", str(folder / "trial.png")]
        if all(run(binary, "render", file, *small) for file in files):
            shares[path.stem] = {name: dear[name] for name in copies}
            if len(shares) == count:
                break
    (folder / "shares.json").write_text(json.dumps(shares))


def time(binary: str, folder: Path) -> None:
    def milliseconds(label: str) -> float:
        return float(run(binary, "bench", folder / f"{label}.glsl", "--json")["frame_ms"])

    print("| Shader | Function | Estimate | Saved by removal | Added by doubling |\n|---|---|---|---|---|")
    for shader, functions in json.loads((folder / "shares.json").read_text()).items():
        whole = milliseconds(f"{shader}.whole")
        for name, share in functions.items():
            removed, doubled = (milliseconds(f"{shader}.{name}.{kind}") / whole for kind in ("removed", "doubled"))
            print(f"| {shader} | {name} | {share:.0%} | {1 - removed:.0%} | {doubled - 1:.0%} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("step", choices=["write", "time"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("shaders", nargs="*", type=Path)
    parser.add_argument("--bin", default="target/release/halfshade")
    parser.add_argument("--count", type=int, default=10)
    given = parser.parse_args()
    if given.step == "write":
        write(given.bin, given.folder, given.shaders, given.count)
    else:
        time(given.bin, given.folder)


if __name__ == "__main__":
    main()
