/**
 * Lists the migrations. Step N takes a store from version N to N + 1. A released step never changes: add another. Times
 * are milliseconds since 1970. Columns that hold JSON say so.
 */
export const MIGRATIONS: readonly string[] = [
  `
  CREATE TABLE policies (
    file TEXT PRIMARY KEY,
    source TEXT NOT NULL,
    data TEXT NOT NULL, -- JSON: the parsed policy, for readers that must start fast
    accepted INTEGER NOT NULL
  );

  CREATE TABLE definitions (
    server TEXT NOT NULL,
    tool TEXT NOT NULL,
    definition TEXT NOT NULL, -- JSON: what the model may be shown of another server's tool
    PRIMARY KEY (server, tool)
  ) WITHOUT ROWID;

  CREATE TABLE log (
    seq INTEGER PRIMARY KEY,
    id TEXT NOT NULL,
    time INTEGER NOT NULL,
    role TEXT NOT NULL,
    task TEXT,
    tool TEXT NOT NULL,
    status TEXT NOT NULL,
    detail TEXT NOT NULL, -- JSON
    hash TEXT NOT NULL
  );
  CREATE INDEX log_by_id ON log (id);
  -- Filters look at how calls ended, so the rows of steps on the way stay out of these.
  CREATE INDEX log_by_task ON log (task, status, role) WHERE status NOT IN ('asked', 'answered', 'started');
  CREATE INDEX log_by_outcome ON log (status, role) WHERE status NOT IN ('asked', 'answered', 'started');
  CREATE TABLE log_head (seq INTEGER NOT NULL, hash TEXT NOT NULL);
  INSERT INTO log_head VALUES (0, '');
  CREATE TABLE log_cursors (
    destination TEXT PRIMARY KEY, -- the hash of a collector's address
    seq INTEGER NOT NULL -- the last row that it has taken
  );

  CREATE TABLE requests (
    serial INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL,
    task TEXT,
    role TEXT NOT NULL,
    tool TEXT NOT NULL,
    owner TEXT NOT NULL,
    state TEXT NOT NULL,
    created INTEGER NOT NULL,
    expires INTEGER NOT NULL,
    seen INTEGER,
    channel TEXT,
    comment TEXT,
    body TEXT -- JSON: the question and what an answer entails; dropped when the request closes
  );
  CREATE INDEX requests_by_id ON requests (id);
  CREATE INDEX requests_open ON requests (serial) WHERE state = 'open';

  CREATE TABLE token_seed (seed TEXT NOT NULL); -- what the roles' HTTP tokens are derived from

  CREATE TABLE grants (
    id TEXT NOT NULL,
    task TEXT NOT NULL,
    kind TEXT NOT NULL,
    scope TEXT NOT NULL,
    label TEXT NOT NULL, -- JSON: in each language
    created INTEGER NOT NULL
  );
  CREATE INDEX grants_by_task ON grants (task);

  CREATE TABLE refusals (
    id TEXT NOT NULL,
    task TEXT,
    subject TEXT NOT NULL,
    effects TEXT NOT NULL, -- JSON
    label TEXT NOT NULL,
    comment TEXT,
    created INTEGER NOT NULL,
    until INTEGER NOT NULL
  );
  CREATE INDEX refusals_by_subject ON refusals (subject);

  CREATE TABLE tasks (
    id TEXT PRIMARY KEY,
    parent TEXT,
    sender TEXT, -- null for the implicit task of a server
    receiver TEXT NOT NULL,
    owner TEXT, -- if set, the task ends with that process
    state TEXT NOT NULL,
    created INTEGER NOT NULL,
    brief TEXT NOT NULL, -- JSON
    report TEXT, -- JSON
    comment TEXT
  );
  CREATE INDEX tasks_by_parent ON tasks (parent);
  CREATE TABLE task_files (
    task TEXT NOT NULL,
    path TEXT NOT NULL,
    baseline TEXT, -- the blob of the file as the task first found it
    PRIMARY KEY (task, path)
  ) WITHOUT ROWID;

  CREATE TABLE changesets (
    serial INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL,
    task TEXT,
    state TEXT NOT NULL,
    time INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    changes TEXT NOT NULL -- JSON; contents are blobs
  );
  CREATE INDEX changesets_by_id ON changesets (id);
  CREATE INDEX changesets_by_task ON changesets (task);
  CREATE INDEX changesets_applying ON changesets (serial) WHERE state = 'applying';
  CREATE TABLE blobs (hash TEXT PRIMARY KEY, bytes BLOB NOT NULL);

  -- Those made through the gate.
  CREATE TABLE commits (sha TEXT PRIMARY KEY, id TEXT NOT NULL, time INTEGER NOT NULL);

  CREATE TABLE stage_entries (file TEXT NOT NULL, stage TEXT NOT NULL, time INTEGER NOT NULL, anyway INTEGER NOT NULL);
  CREATE TABLE test_runs (command TEXT NOT NULL, files TEXT NOT NULL, passed INTEGER NOT NULL, time INTEGER NOT NULL);
  `,
  `
  -- JSON: what is being applied besides the changes. Set until the side folders of the change are cleared away.
  ALTER TABLE changesets ADD COLUMN pending TEXT;
  UPDATE changesets SET pending = '{"copies":[]}' WHERE state = 'applying';
  DROP INDEX changesets_applying;
  CREATE INDEX changesets_pending ON changesets (serial) WHERE pending IS NOT NULL;

  -- JSON: the hashes of the blobs that a large one is made of. Its own bytes are then empty.
  ALTER TABLE blobs ADD COLUMN chunks TEXT;

  -- Those that run. A row whose owner has died is left over.
  CREATE TABLE jobs (
    id TEXT PRIMARY KEY,
    task TEXT NOT NULL,
    role TEXT NOT NULL,
    owner TEXT NOT NULL,
    command TEXT NOT NULL, -- masked
    ports TEXT NOT NULL, -- JSON: those that it publishes
    started INTEGER NOT NULL,
    stopping INTEGER NOT NULL, -- the person has asked it to stop
    output TEXT NOT NULL -- the end of what it has printed, masked
  );

  -- For a task with no parent that a worker proposed for itself: the implicit task whose draft it goes on in.
  ALTER TABLE tasks ADD COLUMN origin TEXT;
  -- The process whose agent works on it.
  ALTER TABLE tasks ADD COLUMN holder TEXT;

  CREATE TABLE drafts (
    id TEXT PRIMARY KEY, -- its task's
    version INTEGER NOT NULL,
    updated INTEGER NOT NULL
  );
  CREATE TABLE draft_files (
    draft TEXT NOT NULL,
    path TEXT NOT NULL,
    output INTEGER NOT NULL,
    change TEXT NOT NULL, -- JSON; contents are blobs, but build output lies in the folder "drafts"
    PRIMARY KEY (draft, path)
  ) WITHOUT ROWID;
  CREATE TABLE reviews (
    serial INTEGER PRIMARY KEY, -- its request's
    draft TEXT NOT NULL,
    terms TEXT NOT NULL, -- JSON: what was shown, and what a yes does
    answer TEXT, -- JSON
    carrier TEXT, -- the process that is carrying the answer out
    outcome TEXT -- JSON
  );
  CREATE TABLE draft_merges (draft TEXT PRIMARY KEY, merge TEXT NOT NULL) WITHOUT ROWID; -- JSON
  CREATE TABLE seen_branches (task TEXT PRIMARY KEY, branch TEXT NOT NULL) WITHOUT ROWID; -- the last, by git
  CREATE INDEX reviews_by_draft ON reviews (draft);
  CREATE INDEX reviews_due ON reviews (serial) WHERE answer IS NOT NULL AND outcome IS NULL;

  -- The last row of the log at the time when the changeset came into its state.
  ALTER TABLE changesets ADD COLUMN seq INTEGER;

  -- What a task did, without its reads.
  CREATE INDEX log_by_work ON log (task)
    WHERE status NOT IN ('asked', 'answered', 'started') AND tool NOT IN ('fs_read', 'fs_list', 'fs_search');
  -- A part of a path cannot be looked up, so this is a narrow copy of the log to go through: see log-queries.ts.
  CREATE INDEX log_to_search ON log (
    seq, status, role, task, tool,
    CASE WHEN json_valid(detail) THEN json_extract(detail, '$.files') END,
    CASE WHEN json_valid(detail) THEN lower(
      ifnull(json_extract(detail, '$.subject'), '') || ifnull(json_extract(detail, '$.targets.paths'), '') ||
      ifnull(json_extract(detail, '$.changed'), '')) END
  ) WHERE status NOT IN ('asked', 'answered', 'started');

  -- Calls that have started, and have no end in the log.
  CREATE TABLE open_calls (id TEXT PRIMARY KEY, seq INTEGER NOT NULL, owner TEXT) WITHOUT ROWID;
  INSERT OR IGNORE INTO open_calls SELECT id, seq, NULL FROM log
    WHERE status = 'started' AND NOT EXISTS (SELECT 1 FROM log AS later WHERE later.id = log.id AND later.seq > log.seq);

  -- Servers that were started in a mode of their own. A row whose owner has died is left over.
  CREATE TABLE server_modes (owner TEXT NOT NULL, role TEXT NOT NULL, mode TEXT NOT NULL, started INTEGER NOT NULL);

  CREATE TABLE hub_source (id TEXT NOT NULL); -- the name of this store at a hub

  UPDATE requests SET body = json_set(body, '$.terms.denialKeys', body -> '$.terms.traces') WHERE body IS NOT NULL;
  `,
  `
  -- Build output stays in the working copy, and no longer lands. A review that promised some now says so.
  UPDATE requests SET body = json_set(body, '$.question.risks', json((
    SELECT json_group_array(json(CASE WHEN value ->> '$.en' LIKE 'Build output under %' THEN json_object(
      'en', 'An earlier Duckgate kept build output and installed packages for this draft. They do not land: build or install again.',
      'ja', '以前の Duckgate がこの下書き用に保存していたビルド出力とインストール済みパッケージは、反映されません。ビルドやインストールをやり直してください。'
    ) ELSE value END)) FROM json_each(body, '$.question.risks')
  ))) WHERE body IS NOT NULL AND serial IN (SELECT serial FROM reviews);
  UPDATE reviews SET terms = json_set(terms, '$.summary', (
    SELECT body ->> '$.question.purpose' FROM requests WHERE requests.serial = reviews.serial
  )) WHERE serial IN (SELECT serial FROM requests WHERE body IS NOT NULL);
  DELETE FROM draft_files WHERE output;
  -- It changes nothing by itself: see DraftEdit.reverted.
  ALTER TABLE draft_files RENAME COLUMN output TO idle;
  -- The next submit finds such a conflict again, and marks it.
  UPDATE draft_files SET change = json_remove(change, '$.theirs');
  ALTER TABLE drafts ADD COLUMN notes TEXT NOT NULL DEFAULT '{}'; -- JSON

  CREATE TABLE draft_git (
    draft TEXT PRIMARY KEY,
    state TEXT NOT NULL, -- JSON
    commits TEXT NOT NULL, -- JSON; contents are blobs
    holds_work INTEGER NOT NULL
  ) WITHOUT ROWID;
  -- A merge that a draft held is now one that is in progress there. What it brought is no edit of the agent's.
  INSERT INTO draft_git SELECT draft, json_object(
    'head', json_object('branch', coalesce('refs/heads/' || branch, ''), 'commit', merge ->> '$.ours'),
    'merging', merge ->> '$.theirs', 'unfinished', 'merge', 'message', merge ->> '$.message', 'moves', 1,
    'bases', json_array(merge ->> '$.ours', merge ->> '$.theirs'),
    'anchors', json_array(merge ->> '$.ours', merge ->> '$.theirs')
  ), '[]', 1 FROM draft_merges LEFT JOIN seen_branches ON task = draft;
  UPDATE draft_files SET idle = 1, change = json_set(change, '$.before', change -> '$.after') WHERE change ->> '$.byMerge';
  UPDATE reviews SET terms = json_insert(terms, '$.commitFacts[#]', (
    SELECT 'brings ' || (merge ->> '$.theirs') || ' to ' || (merge ->> '$.ours') FROM draft_merges WHERE draft = reviews.draft
  )) WHERE outcome IS NULL AND draft IN (SELECT draft FROM draft_merges);
  DROP TABLE draft_merges;

  -- JSON: the branch that a landing moved, for its undo.
  ALTER TABLE changesets ADD COLUMN branch TEXT;
  `,
];
