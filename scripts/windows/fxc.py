#!/usr/bin/env python3
"""Gives each pass of some shaders to FXC, DirectX 12's own compiler, under Wine, and lists those that it refuses.

    scripts/windows/fxc.py [--bin HALFSHADE] [--seconds 120] [SHADER...]

With no shader it takes the gallery, in both languages, and the cases.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import rig


def refusal(binary: str, seconds: float, shader: str) -> str | None:
    with tempfile.TemporaryDirectory() as folder:
        check = [binary, "check", "--target", "dx12", "--dump", folder, shader]
        if subprocess.run(check, capture_output=True, check=False).returncode:
            return "`check --target dx12` refuses it"
        for hlsl in sorted(Path(folder).glob("*.hlsl")):
            command = rig.command("fxc", rig.windows_path(hlsl))
            try:
                said = rig.run(command, seconds).stdout.decode(errors="replace")
            except subprocess.TimeoutExpired:
                return f"{hlsl.name}: no end within {seconds:g} s"
            if "compiled" not in said.split()[-1:]:
                return f"{hlsl.name}: {'; '.join(re.findall('error.*', said)[:2]) or 'the compiler crashed'}"
    return None


def own_shaders() -> list[str]:
    return rig.gallery() + sorted(map(str, (rig.ROOT / "tests" / "cases").iterdir()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--bin", default="target/release/halfshade")
    parser.add_argument("--seconds", type=float, default=120, help="how long one pass may take")
    parser.add_argument("shaders", nargs="*", metavar="SHADER")
    options = parser.parse_args()
    shaders, refused = options.shaders or own_shaders(), 0
    with rig.wine(), ThreadPoolExecutor(os.cpu_count()) as pool:
        # Wine has a compiler of the same name, which compiles next to nothing.
        os.environ["WINEDLLOVERRIDES"] += ";d3dcompiler_47=n"
        for shader, cause in zip(shaders, pool.map(partial(refusal, options.bin, options.seconds), shaders)):
            if cause:
                refused += 1
                print(f"{shader}: {cause}", flush=True)
    print(f"FXC compiles {len(shaders) - refused} of {len(shaders)}")
    sys.exit(refused > 0)


if __name__ == "__main__":
    main()
