"""Runs the examples of the README and the manual against an installed muster. CONTRIBUTING.md has their form."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import BINARY_DIR, DEPENDENCY_DIR, SOURCE_DIR, CommandTest

PAGES = [SOURCE_DIR / "README.md", SOURCE_DIR / "CHANGELOG.md", *sorted((SOURCE_DIR / "docs").glob("*.md"))]
FENCED_BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
FILE_NAME = re.compile(r"(?:#!amber\n)?(?://|#) ([\w./-]+\.\w+)\n")
ILLUSTRATIONS = {"text", "json"}


class Docs(CommandTest):
    environment: dict[str, str]

    @classmethod
    def setUpClass(cls) -> None:
        prefix = tempfile.TemporaryDirectory()
        cls.addClassCleanup(prefix.cleanup)
        install = [os.environ["CMAKE"], "--install", str(BINARY_DIR), "--prefix", prefix.name]
        subprocess.run(install, check=True, stdout=subprocess.DEVNULL)
        cls.environment = {
            **os.environ,
            "PATH": f"{prefix.name}/bin:{os.environ['PATH']}:{DEPENDENCY_DIR}/bin",
            "PKG_CONFIG_PATH": f"{prefix.name}/lib/pkgconfig",
            "VK_ADD_DRIVER_FILES": f"{DEPENDENCY_DIR}/share/vulkan/icd.d",
            "MUSTER_ROOT": prefix.name,
        }

    def run_session(self, session: str, folder: Path) -> None:
        self.assertTrue(session.startswith("$ "), session)
        for step in re.split(r"^\$ ", session, flags=re.MULTILINE)[1:]:
            command, expected = step.split("\n", 1)
            done = subprocess.run(["bash", "-c", command], cwd=folder, env=self.environment, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
            pattern = ".*".join(map(re.escape, expected.strip().split("…")))
            self.assertTrue(re.fullmatch(pattern, done.stdout.strip(), re.DOTALL), f"$ {command}\n{done.stdout}")
            self.assertEqual(done.returncode != 0, "error:" in expected or "FAIL" in expected, f"$ {command}\n{done.stdout}")

    def test_examples_do_what_they_show(self) -> None:
        for page in PAGES:
            with self.subTest(page.name):
                shutil.copytree(SOURCE_DIR / "shaders", self.folder / page.stem / "shaders")
                awaits_a_command = False
                for language, text in FENCED_BLOCK.findall(page.read_text("utf-8")):
                    if language == "console":
                        self.run_session(text, self.folder / page.stem)
                        awaits_a_command = False
                    elif language not in ILLUSTRATIONS:
                        name = FILE_NAME.match(text)
                        assert name, f"an example doesn't start with its file's name:\n{text}"
                        self.write(f"{page.stem}/{name[1]}", text)
                        awaits_a_command = True
                self.assertFalse(awaits_a_command, "no command follows the last example")

    def test_links_lead_somewhere(self) -> None:
        for page in PAGES:
            prose = FENCED_BLOCK.sub("", page.read_text("utf-8"))
            for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
                with self.subTest(f"{page.name}: {path}#{anchor}"):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    if anchor:
                        headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
                        self.assertIn(anchor, [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings])


unittest.main()
