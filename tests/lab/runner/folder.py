"""A case's folder, and the commands that run in it."""

import contextlib
import os
import shlex
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from . import releases
from .environment import isolated
from .failure import Failure, require

# Generous, because the AWS provider retries for minutes and the processor may be shared.
COMMAND_SECONDS = 1800


@dataclass(frozen=True)
class Result:
    command: str
    code: int
    out: str
    err: str

    @property
    def text(self) -> str:
        return self.out + self.err

    def exits(self, wanted: int) -> "Result":
        require(
            self.code == wanted,
            f"`{self.command}` exited {self.code}, not {wanted}: {self._last_words()}",
        )
        return self

    def _last_words(self) -> str:
        lines = (self.err.strip() or self.out.strip()).splitlines()
        verdicts = [line for line in lines if line.startswith("FAIL")]
        return " ".join(" ".join(verdicts or lines[-6:]).split())[:400]


@dataclass(frozen=True)
class Running:
    command: str
    process: subprocess.Popen[bytes]
    out: IO[bytes]
    err: IO[bytes]
    seconds: int

    def alive(self) -> bool:
        return self.process.poll() is None

    def so_far(self) -> str:
        return _read(self.out) + _read(self.err)

    def finish(self) -> Result:
        try:
            code = self.process.wait(self.seconds)
        except subprocess.TimeoutExpired:
            raise Failure(f"`{self.command}` did not end in {self.seconds} s") from None
        return Result(self.command, code, _read(self.out), _read(self.err))


def _read(file: IO[bytes]) -> str:
    """Leaves the offset alone, since the child shares it."""
    size = os.fstat(file.fileno()).st_size
    return os.pread(file.fileno(), size, 0).decode(errors="replace")


def wait_until(condition: Callable[[], object], what: str, seconds: float = 120) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        require(time.monotonic() < deadline, f"waited {seconds} s for {what}")
        time.sleep(0.05)


class Folder:
    def __init__(self, path: Path, command_seconds: int = COMMAND_SECONDS) -> None:
        self.path = path
        self.command_seconds = command_seconds
        self.private = path / ".lab"
        self.env = isolated(self.private)

    def create(self) -> None:
        for name in ("bin", "home"):
            (self.private / name).mkdir(parents=True)

    def on_another_machine(self, path: Path) -> "Folder":
        """A new folder with the same credentials and transcript, and empty homes."""
        other = Folder(path, self.command_seconds)
        other.create()
        (other.private / "transcript.log").symlink_to(self.private / "transcript.log")
        other.env = self.env | {name: other.env[name] for name in ("HOME", "TFMEND_HOME")}
        return other

    def write(self, name: str, text: str) -> Path:
        if name.endswith(".tf"):
            releases.skip_if_lacking(text)
            text = releases.respelled(text)
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        # As in a working copy, a file that nobody edits keeps its time.
        if not file.is_file() or file.read_bytes() != text.encode():
            file.write_text(text)
        return file

    def replace(self, name: str, old: str, new: str) -> None:
        text = (self.path / name).read_text()
        require(old in text, f"{name} lacks {old}")
        self.write(name, text.replace(old, new))

    def record(self, text: str) -> None:
        with (self.private / "transcript.log").open("a") as transcript:
            transcript.write(text + "\n")

    @contextlib.contextmanager
    def start(self, *words: str | Path, env: dict[str, str] | None = None) -> Iterator[Running]:
        """Runs a command beside the block, and ends it if it outlives the block."""
        arguments = [str(word) for word in words]
        command = shlex.join([Path(arguments[0]).name, *arguments[1:]])
        with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
            process = subprocess.Popen(
                arguments,
                cwd=self.path,
                env=self.env | (env or {}),
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=err,
                start_new_session=True,
            )
            running = Running(command[:160], process, out, err, self.command_seconds)
            try:
                yield running
            finally:
                if running.alive():
                    os.killpg(process.pid, signal.SIGKILL)
                self.record(f"$ {command}\n{running.so_far()}[exit {process.wait()}]\n")

    def attempt(self, *words: str | Path, env: dict[str, str] | None = None) -> Result:
        with self.start(*words, env=env) as running:
            return running.finish()

    def run(self, *words: str | Path, env: dict[str, str] | None = None) -> Result:
        return self.attempt(*words, env=env).exits(0)
