-- Format 2 counted every blank as wrong unless the user chose otherwise. A course with quizzes keeps that.
INSERT OR IGNORE INTO settings SELECT 'scoring_rules', '{"blanks": "wrong"}' WHERE EXISTS (FROM marks);

ALTER TABLE marks ADD COLUMN stated_attempt INTEGER;  -- the attempt's number, if the file gives one

-- The source whose import the user confirmed in this log's place, or 0 if the user set the log aside directly.
ALTER TABLE logs ADD COLUMN set_aside_by INTEGER;
-- Logs with one number are in one term, and those with different numbers are not. NULL leaves it to the calendar.
ALTER TABLE logs ADD COLUMN pinned_term INTEGER;

-- The rows of `marks` and `responses` that the other logs of their term affect. All others count as they stand.
CREATE TABLE merged_rows (
    log INTEGER NOT NULL,
    position INTEGER NOT NULL,
    attempt INTEGER,  -- counted over all logs; NULL if another log's row stands for this answer
    is_first BOOLEAN,
    outdated BOOLEAN NOT NULL  -- the row that stands has another mark
);

-- The questions of removed quizzes, by which a quiz that returns gets its items back.
CREATE TABLE former_quizzes (document JSON NOT NULL);

UPDATE sources SET document = json_merge_patch(document, json_object(
    'predecessors', document -> 'forebears', 'forebears', NULL,
    'new_successors', document -> 'new_heirs', 'new_heirs', NULL));

-- What format 2 had replaced stays aside, and its terms stay as they were.
UPDATE logs SET
    pinned_term = (SELECT term FROM term_logs WHERE log = logs.id),
    set_aside_by = if(id IN (SELECT log FROM term_logs), NULL, 0);
INSERT INTO settings
SELECT 'chosen_logs', to_json(list(logs)) FROM (SELECT list(log) AS logs FROM term_logs WHERE in_use GROUP BY term)
HAVING count(*) > 0 AND EXISTS (FROM settings WHERE name = 'chosen_terms' AND json_array_length(value) > 0);
DELETE FROM settings WHERE name = 'chosen_terms';
