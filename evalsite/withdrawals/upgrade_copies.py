"""Erasing in the copies of the database that upgrades have kept.

A copy must stay fit for the release that made it, so it is not migrated. It has the live database's ids, and
takes over from there each row that a withdrawal has changed, in the columns that it has.
"""

import sqlite3
from contextlib import closing
from pathlib import Path

from django.conf import settings
from django.db import connection

ERASED_WORKERS = (
    "SELECT id FROM main.studies_worker JOIN live.studies_worker l USING (id, consented_at) WHERE l.erased"
)
WITHDRAWN_WORKERS = (
    "SELECT id FROM main.studies_worker JOIN live.studies_worker l USING (id, consented_at) WHERE l.withdrew"
)
ERASED_PLAYERS = (
    "SELECT id FROM main.game_player JOIN live.game_player l USING (id, consented_at) WHERE l.erased"
)
ERASED_STIMULI = (
    "SELECT id FROM main.studies_stimulus JOIN live.studies_stimulus l USING (id, target_id) WHERE l.erased"
)
THEIR_TRIALS = f"SELECT id FROM main.studies_trial WHERE worker_id IN ({ERASED_WORKERS})"
THEIR_PHRASES = f"SELECT id FROM main.game_phrase WHERE author_id IN ({ERASED_PLAYERS})"
LOST_TEXTS = """live.corpus_erasedtext e JOIN live.corpus_target l ON l.id = e.target_id
    JOIN main.corpus_target t ON (t.id, t.dataset_id, t.source_id) = (l.id, l.dataset_id, l.source_id)"""

# The table, the columns that show a row to be the same one, the columns to take over, and from which rows.
CHANGED = (
    ("corpus_expression", "system_id, target_id, text", "position", "l.position < c.position"),
    ("studies_worker", "consented_at", "key withdrew", "l.withdrew"),
    ("studies_worker", "consented_at", "erased excluded unconfirmed", "l.erased"),
    ("studies_stimulus", "target_id", "texts erased", "l.erased"),
    ("game_player", "consented_at", "key withdrew stopped", "l.withdrew"),
    ("game_player", "consented_at", "erased excluded unconfirmed points credits tries streak", "l.erased"),
    (
        *("game_phrase", "target_id, kind", "text seconds pasted void verified withheld erased open"),
        f"l.erased OR l.id IN ({THEIR_PHRASES})",
    ),
    (
        *("game_round", "key", "click outcome points refused void started_at ended_at due_at"),
        f"l.speaker_id IN ({ERASED_PLAYERS}) OR l.listener_id IN ({ERASED_PLAYERS})",
    ),
    (
        *(
            "recruiting_visit",
            "identity",
            "withdrawn person participant_id player_id counts doubt finished_at",
        ),
        "l.withdrawn AND l.participant_id IS NULL AND l.player_id IS NULL",
    ),
    ("recruiting_visit", "identity", "withdrawn person finished_at", "l.withdrawn"),
    ("recruiting_submission", "remote_id", "worker_id", "l.worker_id = ''"),
    ("audit_action", "at", "text", "l.text LIKE 'Excluded %'"),
)
DELETED = {
    "studies_answer": f"trial_id IN ({THEIR_TRIALS})",
    "studies_trial": f"worker_id IN ({ERASED_WORKERS})",
    "studies_exclusion": f"worker_id IN ({ERASED_WORKERS})",
    "studies_questionnairereply": f"worker_id IN ({WITHDRAWN_WORKERS})",
    "game_exclusion": f"player_id IN ({ERASED_PLAYERS})",
    "game_complaint": f"phrase_id IN ({THEIR_PHRASES})",
    "corpus_reference": f"(id, target_id) IN (SELECT e.row, t.id FROM {LOST_TEXTS} WHERE e.system = 'human')",
    "corpus_expression": f"(id, system_id, target_id) IN (SELECT e.row, s.id, t.id FROM {LOST_TEXTS} "
    "JOIN main.corpus_system s ON s.dataset_id = t.dataset_id AND (s.name = e.system OR (s.id, e.system) IN "
    "(SELECT id, name FROM live.corpus_system)))",
    "corpus_expressionscore": f"target_id IN (SELECT t.id FROM {LOST_TEXTS}) "
    "AND (target_id, digest) NOT IN (SELECT target_id, digest FROM live.corpus_expressionscore)",
    "studies_slot": f"stimulus_id IN ({ERASED_STIMULI}) "
    "AND study_id IN (SELECT id FROM main.studies_study WHERE state != 'closed')",
}


def paths() -> list[Path]:
    return sorted((settings.HOME / "backups").glob("before-upgrade-*.sqlite3"))


def erase_in(path: Path) -> None:
    """Erase in one copy what withdrawals have erased. The live database is only read, so nobody waits."""
    with closing(sqlite3.connect(path, isolation_level=None)) as copy:
        copy.execute("ATTACH ? AS live", [str(connection.settings_dict["NAME"])])
        copy.execute("BEGIN")
        # A copy from an upgrade that was made in steps can lack whole packages.
        if all(_columns(copy, table) for table in ("studies_slot", "game_player")):
            _erase(copy)
        if copy.total_changes:
            # The mark outlives a crash, after which nothing would be left to change.
            copy.execute("PRAGMA user_version = 1")
        copy.commit()
        copy.execute("DETACH live")
        if copy.execute("PRAGMA user_version").fetchone()[0]:
            copy.executescript("VACUUM; PRAGMA user_version = 0")


def _erase(copy: sqlite3.Connection) -> None:
    copy.execute(f"UPDATE main.studies_slot SET trial_id = NULL WHERE trial_id IN ({THEIR_TRIALS})")
    for table, condition in DELETED.items():
        if _columns(copy, table):
            copy.execute(f"DELETE FROM main.{table} WHERE {condition}")
    for table, same, wanted, condition in CHANGED:
        if columns := sorted(_columns(copy, table).intersection(wanted.split())):
            names, old, new = (", ".join(f'{of}"{column}"' for column in columns) for of in ("", "c.", "l."))
            copy.execute(
                f"UPDATE main.{table} SET ({names}) = "
                f"(SELECT {new} FROM live.{table} l WHERE l.id = {table}.id) WHERE id IN "
                f"(SELECT id FROM main.{table} c JOIN live.{table} l USING (id, {same}) "
                f"WHERE ({condition}) AND ({old}) IS NOT ({new}))"
            )


def _columns(copy: sqlite3.Connection, table: str) -> set[str]:
    return {name for _, name, *_ in copy.execute(f"PRAGMA main.table_info({table})")}
