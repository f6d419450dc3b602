"""The JSON routes of the review page. static/types.d.ts declares the responses."""

from typing import Any

import numpy as np
from fastapi import APIRouter
from pydantic import PositiveInt

from ..storage import Snapshot
from . import _views as views
from ._commands import Command
from ._session import ReviewSession


def create_router(session: ReviewSession) -> APIRouter:
    router, get_snapshot = APIRouter(), session.editor.get_snapshot

    def find_rows(snapshot: Snapshot, node: int | None, query: str) -> np.ndarray:
        is_member = views.get_member_mask(snapshot.result, node)
        if not query:
            return views.sort_by_confidence(snapshot.result, np.flatnonzero(is_member))
        rows = session.search_units(snapshot, query)
        return rows[is_member[rows]]

    @router.get("/overview")
    def get_overview(known_revision: str = "", known_version: int = -1, client_id: str = "") -> Any:
        """`overview` is null if the page already displays the current revision."""
        snapshot = get_snapshot()
        is_known = snapshot.revision == known_revision
        return {
            "overview": None if is_known else views.build_overview(snapshot),
            "is_changed_by_others": not is_known and views.has_other_changes(snapshot.result, known_version, client_id),
            "notes": session.take_notes(),
        }

    @router.get("/units")
    def get_units(limit: PositiveInt, node: int | None = None, query: str = "") -> Any:
        snapshot = get_snapshot()
        return views.build_unit_page(snapshot.result, find_rows(snapshot, node, query), limit)

    @router.get("/unit-keys")
    def get_unit_keys(node: int | None = None, query: str = "") -> list[int]:
        snapshot = get_snapshot()
        return snapshot.result.units["key"].iloc[find_rows(snapshot, node, query)].tolist()

    @router.get("/units/{key}")
    def get_unit(key: int) -> Any:
        """Return null if a run has removed the unit."""
        snapshot = get_snapshot()
        rows = np.flatnonzero(snapshot.result.units["key"] == key)
        return views.build_unit_details(snapshot.result, snapshot.texts, rows[0]) if len(rows) else None

    @router.get("/decisions")
    def get_decisions(limit: PositiveInt) -> Any:
        return views.build_decision_pages(get_snapshot().result, limit)

    @router.post("/previews")
    def create_preview(command: Command) -> Any:
        return views.build_preview(session.create_preview(command))

    @router.get("/previews/{request_id}/moves")
    def get_preview_moves(request_id: str, limit: PositiveInt) -> Any:
        return views.build_move_page(session.get_preview(request_id).changes, limit)

    @router.post("/commands")
    def execute_command(command: Command) -> Any:
        """Respond as soon as the edit is durable, with its journal entry, or with null if it changed nothing."""
        entry = session.execute_command(command)
        return entry and views.build_entry_record(entry)

    return router
