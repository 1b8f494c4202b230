"""gdb commands for libxtc: `xtc tasks`, `xtc backtrace` and `xtc gcore`.

They only read memory, so they work on a core file, and they take every offset from the process
(inspect/layout.cpp), so they need no debug information.
"""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from typing import Any, BinaryIO, Iterator, cast

import gdb
from gdb.unwinder import register_unwinder

LAYOUT_VERSION = 1
STACK_IS_MISSING = "its stack is not in this core file, as `xtc gcore` would have put it"

# The frame pointer, and a step past the place where a fiber resumes. gdb looks up the byte before
# a return address, which would be the switch's own jump, and that has no caller.
ARCHITECTURES = {"i386:x86-64": ("rsp", "rip", "rbp", 1), "aarch64": ("sp", "pc", "x29", 4)}


class Process:
    """The inferior's memory, and the facts that the library publishes about it."""

    def __init__(self) -> None:
        self.inferior = gdb.selected_inferior()
        if not self.inferior.threads():
            raise gdb.GdbError("There is no process or core file.")
        self.word = gdb.lookup_type("char").pointer().sizeof
        self.is_big_endian = "big" in str(gdb.execute("show endian", to_string=True))
        self.facts: dict[str, int] = {}
        try:
            entry = self.number(self.layout_symbol())
        except gdb.error:
            raise gdb.GdbError("No xtc_debug_layout: libxtc is absent, or stripped.") from None
        if entry == 0:
            raise gdb.GdbError("The program has not made a loop yet.")
        while name := self.number(entry):
            self.facts[self.text(name)] = self.number(entry + self.word)
            entry += 2 * self.word
        if self["version"] != LAYOUT_VERSION:
            raise gdb.GdbError("Use the script that was installed with this program's libxtc.")

    @staticmethod
    def layout_symbol() -> int:
        language = gdb.parameter("language")
        gdb.execute("set language c", to_string=True)
        try:
            return int(gdb.parse_and_eval("&xtc_debug_layout"))
        finally:
            gdb.execute(f"set language {language}", to_string=True)

    def __getitem__(self, fact: str) -> int:
        return self.facts[fact]

    def number(self, address: int, size: int = 0) -> int:
        return self.decode(self.read(address, size or self.word))

    def read(self, address: int, size: int) -> bytes:
        return bytes(self.inferior.read_memory(address, size))

    def decode(self, data: bytes) -> int:
        return int.from_bytes(data, "big" if self.is_big_endian else "little")

    def field(self, base: int, fact: str, size: int = 0) -> int:
        return self.number(base + self[fact], size)

    def text(self, address: int) -> str:
        data = bytearray()
        while byte := self.number(address + len(data), 1):
            data.append(byte)
        return data.decode(errors="replace")


@dataclass
class Task:
    handle: int
    address: int
    loop: int
    name: str
    form: int
    state: int


def read_tasks(process: Process) -> Iterator[Task]:
    for chunk_index in range(process["chunks.most"]):
        chunk = process.number(process["chunks"] + chunk_index * process.word)
        if chunk == 0:
            return
        for position in range(process["chunk.count"]):
            slot = chunk + process["chunk.slots"] + position * process["slot.size"]
            inbox = process.field(slot, "slot.owner")
            if inbox == 0 or process.field(inbox, "inbox.is_inherited", 1):
                continue
            task = process.field(chunk, "chunk.tasks") + position * process["task.size"]
            state = process.field(task, "task.state", 1)
            if state == process["state.ended"]:
                continue
            generation = process.field(slot, "slot.state", 4) >> process["slot.flag_bits"]
            index = chunk_index * process["chunk.count"] + position
            extras = process.field(task, "task.extras")
            yield Task(
                handle=generation << process["handle.index_bits"] | index,
                address=task,
                loop=process.field(inbox, "inbox.loop"),
                name=process.text(extras + process["extras.name"]) if extras else "",
                form=process.field(task, "task.form", 1),
                state=state,
            )


class Listing:
    """The tasks, in the words of xtc_dump."""

    def __init__(self) -> None:
        self.process = Process()
        tasks = sorted(read_tasks(self.process), key=lambda task: task.handle)
        self.tasks = {task.handle: task for task in tasks}

    def matching(self, wanted: str) -> list[Task]:
        """By handle or name; all of them for an empty string."""
        found = [
            task
            for task in self.tasks.values()
            if wanted in ("", task.name, f'"{task.name}"', hex(task.handle), str(task.handle))
        ]
        if wanted and not found:
            raise gdb.GdbError(f"No task has the handle or name {wanted}.")
        return found

    def label(self, handle: int) -> str:
        name = self.tasks[handle].name if handle in self.tasks else ""
        name = re.sub(r"[\x00-\x1f]", "?", re.sub(r'(["\\])', r"\\\1", name))
        return f'{handle:#x} "{name}"' if name else hex(handle)

    def line(self, task: Task) -> str:
        form = "stackless" if task.form == self.process["form.step"] else "stackful"
        loop = f"loop {task.loop:#x}" if task.loop else "no loop yet"
        return f"task {self.label(task.handle)} ({form}, {loop}) {self.activity(task)}"

    def is_running(self, task: Task) -> bool:
        return task.loop != 0 and self.process.field(task.loop, "loop.current") == task.address

    def stack(self, task: Task) -> range | None:
        if task.form in (self.process["form.step"], self.process["form.new_fiber"]):
            return None
        stack = self.process.field(task.address, "task.stack")
        base = self.process.field(stack, "stack.base")
        return range(base, base + self.process.field(stack, "stack.size", 4))

    def activity(self, task: Task) -> str:
        if task.state != self.process["state.runnable"]:
            return "waits for " + self.wait(task)
        if task.loop == 0 or task.form == self.process["form.new_fiber"]:
            return "has not started"
        return "is running" if self.is_running(task) else "is ready to run"

    def wait(self, task: Task) -> str:
        process = self.process
        waiter = process.field(task.address, "task.waiter")
        if waiter == 0 and (step_wait := process.field(task.address, "task.step_waits")):
            waiter = step_wait + process["step_wait.waiter"]
        if waiter != 0:
            if process.field(waiter, "waiter.loop") == 0:
                return f"something: {STACK_IS_MISSING}"
            kind = process.field(waiter, "waiter.kind", 1)
        elif process.field(task.address, "task.timer", 4) != process["timer.unset"]:
            kind = process["kind.sleep"]
        else:
            kind = process["kind.waker"]

        wording = process["wordings"] + kind * 2 * process.word
        words = process.text(process.number(wording))
        style = process.number(wording + process.word)
        if style == process["subject.none"]:
            return words
        subject = process.field(waiter, "waiter.subject")
        if style == process["subject.number"]:
            return f"{words} {subject}"
        if style == process["subject.task"]:
            return f"{words} {self.label(subject)}"
        if style == process["subject.mutex"]:
            is_task, holder = divmod(process.field(subject, "mutex.holder", 8), 1 << 63)
            if is_task:
                return f"{words} {subject:#x}, held by task {self.label(holder)}"
        return f"{words} {subject:#x}"


@dataclass
class FrameId:
    sp: gdb.Value
    pc: gdb.Value


class Graft:
    """Makes a suspended fiber the caller of a thread's innermost frame.

    A core file's registers cannot be set, and a live thread's are better left alone.
    """

    def __init__(self) -> None:
        self.name, self.enabled = "xtc", True  # all that gdb asks of an unwinder
        self.registers: dict[str, int] = {}  # the stack pointer first, then the program counter
        self.level: int | None = None  # inlined frames come before the first real one

    def aim(self, registers: dict[str, int]) -> None:
        self.registers, self.level = registers, None
        gdb.invalidate_cached_frames()

    def __call__(self, pending_frame: gdb.PendingFrame) -> gdb.UnwindInfo | None:
        if not self.registers or self.level not in (None, pending_frame.level()):
            return None
        self.level = pending_frame.level()
        values = {
            name: gdb.Value(number).cast(pending_frame.read_register(name).type)
            for name, number in self.registers.items()
        }
        sp, pc, _ = values.values()
        info = pending_frame.create_unwind_info(FrameId(sp, pc))
        for name, value in values.items():
            info.add_saved_register(name, value)
        return info


graft = Graft()


def backtrace(options: str) -> str:
    return str(gdb.execute(f"backtrace {options}", to_string=True))


def backtrace_on_a_thread(process: Process, stack: range, options: str) -> str | None:
    for thread in process.inferior.threads():
        thread.switch()
        # A signal handler or an overflow leaves only the outer frames on the fiber's stack.
        frame: gdb.Frame | None = gdb.newest_frame()
        while frame is not None:
            if int(frame.read_register("sp")) in stack:
                return f"On thread {thread.num}:\n{backtrace(options)}"
            frame = frame.older()
    return None


def backtrace_of_suspended(process: Process, fiber: Task, options: str) -> str:
    architecture = ARCHITECTURES.get(gdb.newest_frame().architecture().name())
    if architecture is None or not process["context.is_known"]:
        return "A suspended fiber's backtrace needs x86-64 or AArch64, outside Windows.\n"
    sp, pc, fp, past_resume = architecture
    context = process.field(fiber.address, "task.context")
    resume = process.field(context, "context.pc")
    if resume == 0:
        return f"No backtrace: {STACK_IS_MISSING}.\n"
    graft.aim(
        {
            sp: process.field(context, "context.sp"),
            pc: resume + past_resume,
            fp: process.field(context, "context.fp"),
        }
    )
    try:
        frames = re.split(r"^#\d+ +", backtrace(options), flags=re.MULTILINE)[1:]
        own = frames[(graft.level or 0) + 1 :]
        return "".join(f"#{level:<2} {frame}" for level, frame in enumerate(own))
    finally:
        graft.aim({})


def backtrace_of(listing: Listing, task: Task, options: str) -> str:
    process = listing.process
    stack = listing.stack(task)
    if stack is None:
        return "It has no stack of its own.\n"
    if listing.is_running(task):
        found = backtrace_on_a_thread(process, stack, options)
        return found or "No thread is on its stack: it is in a switch, or runs another loop.\n"
    return backtrace_of_suspended(process, task, options)


def read_segments(process: Process, core: BinaryIO) -> list[tuple[range, int]]:
    """The addresses that an ELF file holds, each with the offset of the first."""
    word = process.word

    def number(offset: int, size: int) -> int:
        core.seek(offset)
        return process.decode(core.read(size))

    table = number(24 + word, word)  # e_phoff
    stride, count = number(30 + 3 * word, 2), number(32 + 3 * word, 2)
    segments = []
    for header in range(table, table + stride * count, stride):
        offset, address, _, size = (number(header + i * word, word) for i in range(1, 5))
        if number(header, 4) == 1:  # PT_LOAD
            segments.append((range(address, address + size), offset))
    return segments


def add_stacks(listing: Listing, core: BinaryIO) -> None:
    """gcore gives a mapping up at its first guard region (Linux 6.13), and leaves zeros."""
    process = listing.process
    segments = read_segments(process, core)
    red_zone = 512
    for task in listing.tasks.values():
        if (stack := listing.stack(task)) is None:
            continue
        start = stack.start
        if process["context.is_known"] and not listing.is_running(task):
            sp = process.field(process.field(task.address, "task.context"), "context.sp")
            start = max(start, sp - red_zone) if sp in stack else start
        for addresses, offset in segments:
            if start in addresses:
                core.seek(offset + start - addresses.start)
                core.write(process.read(start, stack.stop - start))


class Prefix(gdb.Command):
    """Inspect the tasks of libxtc."""

    def __init__(self) -> None:
        super().__init__("xtc", gdb.COMMAND_STACK, gdb.COMPLETE_COMMAND, True)


class Tasks(gdb.Command):
    """List the tasks, with what each waits for.
    Usage: xtc tasks [HANDLE | NAME]"""

    def __init__(self) -> None:
        super().__init__("xtc tasks", gdb.COMMAND_STACK)

    def invoke(self, argument: str, from_tty: bool) -> None:
        listing = Listing()
        for task in listing.matching(argument.strip()):
            gdb.write(listing.line(task) + "\n")


class Backtrace(gdb.Command):
    """Print the backtrace of a fiber, of all with one name, or of all.
    Usage: xtc backtrace [-full] [HANDLE | NAME]"""

    def __init__(self) -> None:
        super().__init__("xtc backtrace", gdb.COMMAND_STACK)

    def invoke(self, argument: str, from_tty: bool) -> None:
        options = "-full" if argument.split()[:1] == ["-full"] else ""
        listing = Listing()
        thread, frame_level = gdb.selected_thread(), gdb.selected_frame().level()
        try:
            for task in listing.matching(argument.strip()[len(options) :].strip()):
                gdb.write(f"{listing.line(task)}\n{backtrace_of(listing, task, options)}\n")
        finally:
            thread.switch()
            gdb.execute(f"select-frame level {frame_level}", to_string=True)


class Gcore(gdb.Command):
    """Save a core file as gcore does, with the fibers' stacks.
    Usage: xtc gcore FILE"""

    def __init__(self) -> None:
        super().__init__("xtc gcore", gdb.COMMAND_FILES, gdb.COMPLETE_FILENAME)

    def invoke(self, argument: str, from_tty: bool) -> None:
        names = gdb.string_to_argv(argument)
        if len(names) != 1:
            raise gdb.GdbError("Usage: xtc gcore FILE")
        listing = Listing()
        # Through a descriptor, since versions of gdb differ in how gcore reads a name.
        with open(os.path.expanduser(names[0]), "w+b") as core:
            gdb.execute(f"gcore /proc/self/fd/{core.fileno()}", to_string=True)
            add_stacks(listing, core)
        gdb.write(f"Saved {names[0]}, with the fibers' stacks that gcore could not read.\n")


register_unwinder(None, cast(Any, graft), replace=True)
Prefix()
Tasks()
Backtrace()
Gcore()
