import os


def fake_java(folder, monkeypatch, script):
    """Put a shell script called java first on the path."""
    (folder / "java").write_text(f"#!/bin/sh\n{script}\n")
    (folder / "java").chmod(0o755)
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)
