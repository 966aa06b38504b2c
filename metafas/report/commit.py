"""Which commit of the project a result came from."""

import shutil
import subprocess
from pathlib import Path

COMMIT_FILE = ".commit"  # a pod has no git, and is told in this


def commit() -> str:
    def git(*words: str) -> str:
        return subprocess.run(["git", *words], capture_output=True, text=True, check=False).stdout.strip()

    if Path(COMMIT_FILE).is_file():
        return Path(COMMIT_FILE).read_text(encoding="utf-8")
    if not shutil.which("git") or not (head := git("rev-parse", "--verify", "--short=12", "HEAD")):
        return "unknown"
    return f"{head} with uncommitted changes" if git("status", "--porcelain", "--", ".", ":!dvc.lock") else head
