"""assemble.py FOLDER: make archives, npm packages and checksums from the wheels in a folder.

Every package of a platform then holds the very same program.
"""

import hashlib
import json
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import NamedTuple

import tomllib

ROOT = Path(__file__).resolve().parents[1]
CRATE = tomllib.loads((ROOT / "Cargo.toml").read_text())["package"]
MAX_PROGRAM_BYTES = 45_000_000


class Platform(NamedTuple):
    """As npm names it."""

    os: str
    cpu: str

    @property
    def package(self) -> str:
        return f"skillstats-{self.os}-{self.cpu}"


# By a part of the wheel's platform tag, and its end.
PLATFORMS = {
    ("linux", "x86_64"): Platform("linux", "x64"),
    ("linux", "aarch64"): Platform("linux", "arm64"),
    ("macosx", "x86_64"): Platform("darwin", "x64"),
    ("macosx", "arm64"): Platform("darwin", "arm64"),
    ("win", "amd64"): Platform("win32", "x64"),
}


def platform_of(wheel: Path) -> Platform:
    tag = wheel.stem.rsplit("-", 1)[1]
    return next(platform for (system, cpu), platform in PLATFORMS.items() if system in tag and tag.endswith(cpu))


def unpack_program(wheel: Path, folder: Path) -> None:
    with zipfile.ZipFile(wheel) as archive:
        entry = next(entry for entry in archive.infolist() if ".data/scripts/skillstats" in entry.filename)
        if entry.file_size > MAX_PROGRAM_BYTES:
            sys.exit(f"the program in {wheel.name} has {entry.file_size:,} bytes, over {MAX_PROGRAM_BYTES:,}")
        program = folder / Path(entry.filename).name
        program.write_bytes(archive.read(entry))
    program.chmod(0o755)


def pack_for_npm(folder: Path, fields: dict[str, object], out: Path) -> None:
    shared = {key: CRATE[key] for key in ("version", "description", "license", "keywords")}
    (folder / "package.json").write_text(json.dumps(fields | shared, indent=2) + "\n")
    subprocess.run(["npm", "pack", "--silent", "--pack-destination", out], cwd=folder, check=True)


def with_notices(scratch: str, name: str) -> Path:
    folder = Path(scratch, name)
    folder.mkdir()
    for notice in ("LICENSE", "README.md"):
        shutil.copy(ROOT / notice, folder)
    return folder


def main(out: Path) -> None:
    wheels = sorted(out.glob("*.whl"))
    if not wheels:
        sys.exit(f"{out} has no wheel; build one with `maturin build --out {out}`")
    with tempfile.TemporaryDirectory() as scratch:
        for wheel in wheels:
            platform = platform_of(wheel)
            folder = with_notices(scratch, f"skillstats-{CRATE['version']}-{platform.os}-{platform.cpu}")
            unpack_program(wheel, folder)
            shutil.make_archive(
                str(out / folder.name), "zip" if platform.os == "win32" else "gztar", scratch, folder.name
            )
            processors = [platform.cpu, "arm64"] if platform.os == "win32" else [platform.cpu]
            libc = {"libc": ["glibc"]} if platform.os == "linux" else {}
            pack_for_npm(folder, {"name": platform.package, "os": [platform.os], "cpu": processors, **libc}, out)
        folder = with_notices(scratch, "launcher")
        shutil.copy(ROOT / "packaging/launcher.js", folder)
        programs = {platform.package: CRATE["version"] for platform in PLATFORMS.values()}
        launcher = {"bin": {"skillstats": "launcher.js"}, "engines": {"node": ">=26"}, "optionalDependencies": programs}
        pack_for_npm(folder, {"name": "skillstats", **launcher}, out)
    files = sorted(file for file in out.iterdir() if file.name != "SHA256SUMS")
    sums = [f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n" for file in files]
    (out / "SHA256SUMS").write_text("".join(sums))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve())
