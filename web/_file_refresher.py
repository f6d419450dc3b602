"""Rewriting units.csv and the other derived files in the background, so that saving an edit does not wait for them."""

from threading import Event, Thread

from ..common import InputError, LockedError
from ..editing import ResultEditor

DEBOUNCE_SECONDS = 1.0


class FileRefresher:
    """Refreshes the files at start, once no edit has arrived for DEBOUNCE_SECONDS, and at stop."""

    def __init__(self, editor: ResultEditor) -> None:
        self._editor = editor
        self._is_requested, self._is_stopped = Event(), Event()
        self._thread = Thread(target=self._process_requests, daemon=True)

    def start(self) -> None:
        self.request_refresh()
        self._thread.start()

    def request_refresh(self) -> None:
        self._is_requested.set()

    def stop(self) -> None:
        """Return once the files are current."""
        self._is_stopped.set()
        self.request_refresh()
        self._thread.join()
        self._refresh_files()

    def _process_requests(self) -> None:
        while self._is_requested.wait():
            self._is_requested.clear()
            if self._is_stopped.wait(DEBOUNCE_SECONDS):
                return
            if not self._is_requested.is_set():
                self._refresh_files()

    def _refresh_files(self) -> None:
        try:
            self._editor.refresh_files()
        except LockedError:
            self.request_refresh()
        except InputError as error:
            self._editor.store.notes.append(f"The edits are saved, but units.csv is out of date. {error}")
