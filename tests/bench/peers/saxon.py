"""Debian's Saxon-HE, kept warm between its turns. Saxon.java is its driver."""

import subprocess

from lab import EXAMPLE, HERE, Failure, Lab

WARM_UP_S = 25


class Saxon:
    def __init__(self, lab: Lab, _nodes: int):
        self.lab = lab

    def __enter__(self):
        self.java = subprocess.Popen(
            ["java", "-cp", "/usr/share/java/Saxon-HE.jar", HERE / "peers" / "Saxon.java",
             HERE / "peers" / "invoice.xsl", EXAMPLE / "order.xml", EXAMPLE / "invoice.xml",
             str(WARM_UP_S * self.lab.scale)],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        self.greeting = self.answer()
        return self

    def __exit__(self, *_) -> None:
        self.close()

    def close(self) -> None:
        self.java.kill()
        self.java.wait()

    def answer(self) -> str:
        if not (line := self.java.stdout.readline()):
            raise Failure(f"java failed: {self.java.communicate()[1][-1000:]}")
        return line.strip()

    def version(self) -> str:
        return self.greeting

    def rate(self, seconds: float) -> float:
        print(seconds, file=self.java.stdin, flush=True)
        return float(self.answer())
