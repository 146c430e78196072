"""The store's tables. `PRAGMA user_version` holds the format version."""

STORE_VERSION = 2
ADDED_IN_VERSION_2 = ("proposals", "corrections")

_QUERIES = """CREATE TABLE queries (
    uuid TEXT PRIMARY KEY,
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    phase INTEGER NOT NULL,
    position INTEGER NOT NULL,
    kind TEXT NOT NULL CHECK (kind IN ('similarity', 'preference', 'rating', 'correction', 'validation')),
    role TEXT NOT NULL CHECK (role IN ('practice', 'main', 'repeat', 'catch')),
    a INTEGER NOT NULL,
    b INTEGER CHECK (kind = 'validation' OR (b IS NULL) = (kind IN ('rating', 'correction'))),
    c INTEGER CHECK ((c IS NULL) = (kind != 'similarity')),
    chosen_by TEXT NOT NULL,
    encoder TEXT,
    repeat_of TEXT,
    condition TEXT,
    UNIQUE (session, phase, position)
);"""
# Salvaging tells a row's table by the types of its values, so no two tables may have the same.
_MOVEMENTS = """CREATE TABLE proposals (
    query TEXT NOT NULL REFERENCES queries ON DELETE CASCADE,
    pane INTEGER NOT NULL,
    method TEXT NOT NULL,
    round INTEGER NOT NULL,
    movement TEXT,
    PRIMARY KEY (query, pane)
);
CREATE TABLE corrections (
    answer TEXT PRIMARY KEY REFERENCES answers ON DELETE CASCADE,
    metres REAL NOT NULL,
    movement TEXT NOT NULL
);"""

SCHEMA = f"""
CREATE TABLE study (uuid TEXT NOT NULL, pool_hash TEXT NOT NULL, declined INTEGER NOT NULL DEFAULT 0);
CREATE TABLE scripts (hash TEXT PRIMARY KEY, json TEXT NOT NULL);
CREATE TABLE withdrawn (session TEXT PRIMARY KEY);
CREATE TABLE sessions (
    uuid TEXT PRIMARY KEY,
    participant TEXT NOT NULL,
    participant_key TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL CHECK (kind IN ('real', 'pilot', 'simulated')),
    scenario TEXT,
    conditions TEXT NOT NULL,
    script TEXT NOT NULL REFERENCES scripts,
    app_version TEXT NOT NULL,
    simulator TEXT,
    started_at TEXT NOT NULL,
    finished_at TEXT,
    excluded TEXT,
    notes TEXT NOT NULL
);
{_QUERIES}
CREATE TABLE answers (
    uuid TEXT PRIMARY KEY,
    query TEXT NOT NULL REFERENCES queries ON DELETE CASCADE,
    outcome TEXT NOT NULL CHECK (outcome IN ('choice', 'tie', 'skip')),
    pane INTEGER CHECK ((pane IS NOT NULL) = (outcome = 'choice')),
    answered_at TEXT NOT NULL,
    response_seconds REAL,
    replays INTEGER NOT NULL,
    scrubs INTEGER NOT NULL,
    camera_moves INTEGER NOT NULL,
    overlay_switches INTEGER NOT NULL,
    focus_losses INTEGER NOT NULL,
    undone_at TEXT
);
CREATE INDEX answers_by_query ON answers (query);
-- Even two programs on one session cannot give a query two answers.
CREATE UNIQUE INDEX one_standing_answer ON answers (query) WHERE undone_at IS NULL;
{_MOVEMENTS}
CREATE TABLE responses (
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    phase INTEGER NOT NULL,
    question TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (session, phase, question)
);
CREATE TABLE events (
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    phase INTEGER NOT NULL,
    kind TEXT NOT NULL,
    at TEXT NOT NULL,
    text TEXT
);
CREATE INDEX events_by_session ON events (session);
CREATE TABLE embeddings (
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    phase INTEGER NOT NULL,
    name TEXT NOT NULL,
    trained_on TEXT NOT NULL,
    dimensions INTEGER NOT NULL,
    content BLOB NOT NULL,
    PRIMARY KEY (session, phase)
);
-- A session's embedding is a model of other people's answers. It goes when one of them withdraws, from
-- every copy of the store that learns of that, and neither an import nor a running session brings it back.
CREATE TRIGGER forget_embeddings AFTER INSERT ON withdrawn
BEGIN DELETE FROM embeddings WHERE instr(trained_on, NEW.session); END;
CREATE TRIGGER refuse_embeddings BEFORE INSERT ON embeddings
WHEN EXISTS (SELECT 1 FROM withdrawn WHERE instr(NEW.trained_on, session))
BEGIN SELECT RAISE(IGNORE); END;
PRAGMA user_version = {STORE_VERSION};
"""

# SQLite cannot alter a constraint, so the queries are copied. Foreign keys must be off meanwhile.
FROM_VERSION_1 = f"""
CREATE TEMP TABLE earlier_queries AS SELECT * FROM queries ORDER BY rowid;
DROP TABLE queries;
{_QUERIES}
INSERT INTO queries SELECT * FROM earlier_queries ORDER BY rowid;
DROP TABLE earlier_queries;
{_MOVEMENTS}
PRAGMA user_version = 2
"""
