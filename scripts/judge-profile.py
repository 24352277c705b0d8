#!/usr/bin/env python3
"""Compares the estimates of `halfshade profile` with frame times on a real GPU.

`write` takes single-pass Shadertoy JSON files whose most expensive functions call no other function. For each such
function it writes two variants of the shader: one without the function's work, and one that does the work twice. `time`
then benchmarks the variants. Removing a function may change how far a ray is marched, while doubling it does not, so
doubling is the better measure of the function's share.
"""

import argparse
import json
import re
import subprocess
from pathlib import Path
from typing import Any

FLOAT_TYPE = r"(?:float|vec[234])"
# Functions with a smaller share of the work are not measured.
MIN_SHARE = 0.03


def run(binary: str, *arguments: str | Path) -> Any:
    """Runs halfshade. Returns its output if that is a JSON object, and otherwise whether it succeeded."""
    process = subprocess.run([binary, *map(str, arguments)], capture_output=True, text=True, timeout=60, check=False)
    if process.returncode == 0 and process.stdout.startswith("{"):
        return json.loads(process.stdout)
    return process.returncode == 0


def end_of_block(code: str, start: int) -> int:
    """Returns the position after the `}` that closes the block whose contents begin at `start`."""
    depth = 1
    position = start
    while depth:
        depth += {"{": 1, "}": -1}.get(code[position], 0)
        position += 1
    return position


def parameter_names(parameter_list: str) -> list[str] | None:
    """Returns the names in a GLSL parameter list, or None unless all parameters are input floats or float vectors."""
    names = []
    for parameter in parameter_list.split(","):
        match = re.fullmatch(rf"\s*(?:const\s+)?(?:in\s+)?{FLOAT_TYPE}\s+(\w+)\s*", parameter)
        if not match:
            return None
        names.append(match[1])
    return names


def make_variants(code: str, name: str, all_functions: list[str]) -> dict[str, str] | None:
    """Returns two versions of `code`, in which the work of the function `name` is "removed" and "doubled".

    Returns None unless the function has no overloads, takes and returns only floats, and calls none of `all_functions`.
    """
    signatures = list(re.finditer(rf"\b({FLOAT_TYPE})\s+{name}\s*\(([^()]*)\)\s*\{{", code))
    overloads = re.findall(rf"\b\w+\s+{name}\s*\([^()]*\)\s*\{{", code)
    if len(signatures) != 1 or len(overloads) != 1:
        return None
    signature = signatures[0]
    end = end_of_block(code, signature.end())
    before = code[: signature.start()]
    body = code[signature.end() : end]
    after = code[end:]
    parameters = parameter_names(signature[2])
    if parameters is None or any(re.search(rf"\b{other}\s*\(", body) for other in all_functions):
        return None

    cheap_result = " + ".join(f"float({parameter})" for parameter in parameters)
    renamed_original = signature[0].replace(f" {name}", f" {name}_once", 1) + body
    first_call = f"{name}_once({', '.join(parameters)})"
    # iMouse.x is zero, but the compiler cannot know that, so it has to keep the second call.
    second_call = f"{name}_once({', '.join(parameter + ' + iMouse.x' for parameter in parameters)})"
    doubled_result = f"{first_call} + iMouse.x * {second_call}"
    return {
        "removed": f"{before}{signature[0]} return {signature[1]}({cheap_result}); }}{after}",
        "doubled": f"{before}{renamed_original} {signature[0]} return {doubled_result}; }}{after}",
    }


def write_shader_variants(binary: str, folder: Path, path: Path) -> dict[str, float] | None:
    """Writes the variants of one Shadertoy JSON file to `folder`, and returns each varied function's estimated share.

    Returns None if the shader is unsuitable. It must have one pass, no inputs and at least two loops, and at least two
    of its functions must be variable, including the most expensive one.
    """
    document = json.loads(path.read_text())
    image, *other_passes = document.get("Shader", document)["renderpass"]
    if other_passes or image["inputs"] or "Sound" in image["code"] or image["code"].count("for") < 2:
        return None

    profile = run(binary, "profile", path, "--size", "64x36", "--json")
    functions = profile["functions"] if profile else []
    names = [function["name"] for function in functions]
    shares = {function["name"]: function["share"] for function in functions if function["share"] >= MIN_SHARE}
    code = re.sub(r"//[^\n]*|/\*.*?\*/", "", image["code"], flags=re.DOTALL)
    variants = {name: found for name in shares if (found := make_variants(code, name, names))}
    if len(variants) < 2 or names[0] not in variants:
        return None

    files = {folder / f"{path.stem}.whole.glsl": code}
    for name, texts in variants.items():
        for kind, text in texts.items():
            files[folder / f"{path.stem}.{name}.{kind}.glsl"] = text
    for file, text in files.items():
        file.write_text(text)

    # A trial render with a small loop budget rejects variants that would loop for a long time on the GPU.
    trial = ["--size", "64x36", "--time", "2.5", "--loop-budget", "20000", "-o", str(folder / "trial.png")]
    if not all(run(binary, "render", file, *trial) for file in files):
        return None
    return {name: shares[name] for name in variants}


def write_variants(binary: str, folder: Path, shaders: list[Path], count: int) -> None:
    """Writes the variants of the first `count` suitable shaders to `folder`, with their estimates in shares.json."""
    folder.mkdir(parents=True, exist_ok=True)
    shares: dict[str, dict[str, float]] = {}
    for path in shaders:
        if found := write_shader_variants(binary, folder, path):
            shares[path.stem] = found
            if len(shares) == count:
                break
    (folder / "shares.json").write_text(json.dumps(shares))


def time_variants(binary: str, folder: Path) -> None:
    """Benchmarks the variants in `folder`, and prints a Markdown table of estimated and measured shares."""

    def milliseconds(label: str) -> float:
        return float(run(binary, "bench", folder / f"{label}.glsl", "--json")["frame_ms"])

    print("| Shader | Function | Estimate | Saved by removal | Added by doubling |\n|---|---|---|---|---|")
    for shader, functions in json.loads((folder / "shares.json").read_text()).items():
        whole = milliseconds(f"{shader}.whole")
        for name, share in functions.items():
            removed = milliseconds(f"{shader}.{name}.removed") / whole
            doubled = milliseconds(f"{shader}.{name}.doubled") / whole
            print(f"| {shader} | {name} | {share:.0%} | {1 - removed:.0%} | {doubled - 1:.0%} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("step", choices=["write", "time"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("shaders", nargs="*", type=Path)
    parser.add_argument("--bin", default="target/release/halfshade")
    parser.add_argument("--count", type=int, default=10)
    arguments = parser.parse_args()
    if arguments.step == "write":
        write_variants(arguments.bin, arguments.folder, arguments.shaders, arguments.count)
    else:
        time_variants(arguments.bin, arguments.folder)


if __name__ == "__main__":
    main()
