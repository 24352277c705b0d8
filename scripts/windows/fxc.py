#!/usr/bin/env python3
"""Compiles each pass of some shaders with FXC, DirectX 12's compiler, under Wine, and lists those that it rejects.

    scripts/windows/fxc.py [--bin HALFSHADE] [--seconds 120] [SHADER...]

Without a SHADER, it compiles the gallery, in both languages, and tests/cases.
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


def find_compile_error(binary: str, seconds: float, shader: str) -> str | None:
    """Translates a shader to HLSL and compiles each pass with FXC. Returns the first failure, or None."""
    with tempfile.TemporaryDirectory() as folder:
        check = [binary, "check", "--target", "dx12", "--dump", folder, shader]
        if subprocess.run(check, capture_output=True, check=False).returncode:
            return "`check --target dx12` rejects it"
        for hlsl in sorted(Path(folder).glob("*.hlsl")):
            command = rig.command("fxc", rig.windows_path(hlsl))
            try:
                log = rig.run(command, seconds).stdout.decode(errors="replace")
            except subprocess.TimeoutExpired:
                return f"{hlsl.name}: did not finish within {seconds:g} s"
            if "compiled" not in log.split()[-1:]:
                return f"{hlsl.name}: {'; '.join(re.findall('error.*', log)[:2]) or 'the compiler crashed'}"
    return None


def default_shaders() -> list[str]:
    return rig.gallery() + sorted(map(str, (rig.ROOT / "tests" / "cases").iterdir()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--bin", default="target/release/halfshade")
    parser.add_argument("--seconds", type=float, default=120, help="how long one pass may take")
    parser.add_argument("shaders", nargs="*", metavar="SHADER")
    options = parser.parse_args()
    shaders = options.shaders or default_shaders()
    rejected = 0
    with rig.wine(), ThreadPoolExecutor(os.cpu_count()) as pool:
        # Selects Microsoft's DLL over Wine's own of the same name, which compiles almost nothing.
        os.environ["WINEDLLOVERRIDES"] += ";d3dcompiler_47=n"
        causes = pool.map(partial(find_compile_error, options.bin, options.seconds), shaders)
        for shader, cause in zip(shaders, causes):
            if cause:
                rejected += 1
                print(f"{shader}: {cause}", flush=True)
    print(f"FXC compiles {len(shaders) - rejected} of {len(shaders)}")
    sys.exit(rejected > 0)


if __name__ == "__main__":
    main()
