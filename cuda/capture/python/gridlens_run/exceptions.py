"""Tells gridlens of an exception that ends a thread or a process, since what would have followed is unchecked."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable
from types import ModuleType
from typing import Any

from . import stand_in


def hide_own_frames(error: BaseException | None, seen: set[int]) -> None:
    """Also importlib's, which Python hides only where no hook is among them. The frame that raised it always stays."""
    if error is None or id(error) in seen:
        return
    seen.add(id(error))
    kept = error.__traceback__
    while kept and (following := kept.tb_next) and following.tb_next:
        frame = following.tb_frame
        if frame.f_globals.get("__package__") == __package__ or "<frozen importlib" in frame.f_code.co_filename:
            kept.tb_next = following.tb_next
        else:
            kept = following
    hide_own_frames(error.__cause__, seen)
    hide_own_frames(error.__context__, seen)


def watch_threads() -> None:
    def report(original: Callable[..., None], *details: Any) -> None:
        hide_own_frames(details[1] if len(details) > 1 else details[0].exc_value, set())
        original(*details)
        stand_in.library.gridlens_note_exception()

    stand_in.wrap(sys, "excepthook", report)
    stand_in.wrap(threading, "excepthook", report)


def watch_processes(process: ModuleType) -> None:
    """multiprocessing prints a child's exception itself, and calls no hook."""

    def run(original: Callable[[], None]) -> None:
        try:
            original()
        except Exception:
            stand_in.library.gridlens_note_exception()
            raise

    def bootstrap(original: Callable[..., int], child: Any, *args: Any, **options: Any) -> int:
        stand_in.wrap(child, "run", run)
        return original(child, *args, **options)

    stand_in.wrap(process.BaseProcess, "_bootstrap", bootstrap)
