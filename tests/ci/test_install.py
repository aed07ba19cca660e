"""ci/install, with stand-ins for the package tools."""

import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

INSTALL = Path(__file__).resolve().parents[2] / "ci" / "install"


def install(groups, missing="", user=0, sudo=True, libclc=15, offered="mesa-opencl-icd oclgrind"):
    """The result, whose standard error lists the calls of sudo and apt-get."""
    tools = {
        "dpkg-query": f"""
            [[ $1$2 == *Depends* ]] && echo "libclc-{libclc}, libc6 (>= 2.34)" && exit
            [[ " {missing} " == *" $3 "* ]] && echo "not-installed " || echo "installed " """,
        "apt-cache": f'[[ " {offered} " != *" $2 "* ]] || echo "$2 | 1.0"',
        "id": f"echo {user}",
        "apt-get": 'echo "apt-get $*"',
    }
    if sudo:
        tools["sudo"] = 'echo "sudo $1"; "$@"'
    with tempfile.TemporaryDirectory() as folder:
        for name in ("bash", "env", "dirname", "nproc"):
            Path(folder, name).symlink_to(shutil.which(name))
        for name, script in tools.items():
            Path(folder, name).write_text(f"#!{folder}/bash\n{script}\n")
            Path(folder, name).chmod(0o755)
        return subprocess.run([INSTALL, *groups], env={"PATH": folder}, capture_output=True, text=True)


class Install(unittest.TestCase):
    def test_does_nothing_when_all_is_there(self):
        result = install(["build", "test"], missing="clang-tidy-19")
        self.assertEqual((result.returncode, result.stderr), (0, ""))

    def test_installs_only_what_is_missing(self):
        result = install(["build", "test"], missing="pocl-opencl-icd zlib1g-dev libcmocka-dev")
        self.assertEqual(result.returncode, 0)
        self.assertIn("--no-install-recommends pocl-opencl-icd zlib1g-dev libcmocka-dev\n", result.stderr)
        self.assertNotIn("sudo", result.stderr)

    def test_takes_the_clang_of_mesas_libclc_and_oclgrind_where_there_is_one(self):
        missing = "clang-15 lld-15 clang-19 lld-19 oclgrind"
        for system, expected in (
            ({"libclc": 15}, "clang-15 lld-15 oclgrind"),
            ({"libclc": 15, "offered": ""}, "clang-15 lld-15 oclgrind"),  # before any apt-get update
            ({"libclc": 19, "offered": "mesa-opencl-icd"}, "clang-19 lld-19"),
        ):
            result = install(["portability"], missing=missing, **system)
            self.assertEqual(result.returncode, 0, result.stderr)
            self.assertIn(f"--no-install-recommends {expected}\n", result.stderr)

    def test_uses_sudo_when_not_root(self):
        result = install(["build"], missing="cmake", user=1000)
        self.assertEqual((result.returncode, result.stderr.count("sudo env")), (0, 2))

    def test_says_what_to_run_without_sudo(self):
        result = install(["build"], missing="cmake", user=1000, sudo=False)
        self.assertEqual(result.returncode, 1)
        self.assertIn("as root, run: apt-get install cmake", result.stderr)

    def test_refuses_an_unknown_group(self):
        self.assertEqual(install(["docs"]).returncode, 2)


if __name__ == "__main__":
    unittest.main()
