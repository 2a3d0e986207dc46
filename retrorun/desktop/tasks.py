"""Slow work, kept off the window's thread so that the window goes on answering."""

from collections.abc import Callable
from queue import Queue, SimpleQueue
from threading import Thread
from typing import Generic, TypeVar

from machines import Error

Result = TypeVar("Result")


class Task(Thread, Generic[Result]):
    """Starts at once, and does not keep the program from ending."""

    def __init__(self, work: Callable[[], Result]) -> None:
        super().__init__(daemon=True)
        self._work = work
        self._error: BaseException | None = None
        self.start()

    def run(self) -> None:
        try:
            self._result = self._work()
        except BaseException as error:
            self._error = Error.of(error) if isinstance(error, OSError) else error

    def result(self) -> Result:
        """Waits for the work, and raises what it raised."""
        self.join()
        if self._error:
            raise self._error
        return self._result


class Writer:
    """Writes files in order, since waiting for a disk would break the sound. Each write leaves a message or none."""

    def __init__(self) -> None:
        self.messages: SimpleQueue[str | Error] = SimpleQueue()
        self._jobs: Queue[tuple[str, Callable[[], object], str]] = Queue()
        Thread(target=self._serve, daemon=True).start()

    def submit(self, what: str, write: Callable[[], object], done: str = "") -> None:
        self._jobs.put((what, write, done))

    def finish(self) -> None:
        self._jobs.join()

    def _serve(self) -> None:
        while True:
            what, write, done = self._jobs.get()
            try:
                write()
                if done:
                    self.messages.put(done)
            except Exception as error:  # the thread must live on, or later saves would wait for ever
                cause = Error.of(error) if isinstance(error, Error | OSError) else repr(error)
                self.messages.put(Error(f"{what} could not be saved: {cause}"))
            finally:
                self._jobs.task_done()
