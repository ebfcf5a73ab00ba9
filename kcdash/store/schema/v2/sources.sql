-- Every imported file, with what it brought. Items, questions and imported models follow from these.
CREATE TABLE sources (
    id INTEGER PRIMARY KEY,  -- in the order of import
    name VARCHAR NOT NULL,
    upload INTEGER NOT NULL,  -- equal for files that were imported together
    imported_at TIMESTAMP,  -- NULL if format 1 did not record it
    document JSON NOT NULL,  -- the other fields of domain.source.Source
    questions JSON NOT NULL
);

-- A log is one file's responses. Sources with the same responses share one.
CREATE TABLE logs (
    id INTEGER PRIMARY KEY,
    fingerprint VARCHAR NOT NULL,
    from_datashop BOOLEAN NOT NULL  -- whether the file had DataShop's layout
);
-- Students, conditions and positions are numbered within their log.
ALTER TABLE responses ADD COLUMN log INTEGER DEFAULT 1;
ALTER TABLE students ADD COLUMN log INTEGER DEFAULT 1;
ALTER TABLE conditions ADD COLUMN log INTEGER DEFAULT 1;

-- Where items stood before, which tells apart those of one problem and step when an old name returns.
CREATE TABLE former_units (item INTEGER NOT NULL, hierarchy VARCHAR NOT NULL);

-- The rest makes sources of what a format 1 course holds.

INSERT INTO logs
SELECT 1, coalesce((SELECT value ->> '$' FROM settings WHERE name = 'responses'), ''),
    (SELECT bool_or(hierarchy <> '') FROM all_items WHERE logged)
WHERE EXISTS (FROM responses);

-- Its revision tokens are random, and the same each time that a read-only course is opened.
INSERT INTO settings
SELECT 'pseudonym_key', to_json(sha256(string_agg(token, '' ORDER BY topic))) FROM revisions
HAVING count(*) > 0;

INSERT INTO sources
WITH
    steps AS (SELECT *, json_array(hierarchy, problem, step, levels) AS names FROM all_items),
    imported AS (
        SELECT position, json_object(
            'name', name, 'kcs', document -> 'kcs', 'tags', document -> 'tags', 'logged', names) AS model
        FROM kc_models LEFT JOIN logged_tags ON logged_tags.model = name
        WHERE origin = 'human' AND (document ->> '$.from_question_table') = 'false')
SELECT 1, 'Earlier exports', 1, NULL, json_object(
    'logs', (SELECT list(json_object(
        'id', logs.id, 'steps', (SELECT json_group_object(id, names) FROM steps WHERE logged))) FROM logs),
    'listed', (SELECT json_group_object(id, names) FROM steps WHERE listed),
    'step_ids', (SELECT json_group_object(id, string_split(step_id, ' ')) FROM steps WHERE step_id NOT NULL),
    'models', (SELECT list(model ORDER BY position) FROM imported)), '[]'
WHERE EXISTS (FROM steps WHERE logged OR listed) OR EXISTS (FROM imported);

INSERT INTO sources
SELECT 2, 'Earlier questions', 1, NULL, '{}', to_json(list(document ORDER BY position))
FROM questions WHERE NOT names_only HAVING count(*) > 0;

INSERT INTO sources
SELECT 3, 'Earlier raw KCs', 1, NULL,
    json_object('raw_kcs', json_group_object(question, components::VARCHAR)), '[]'
FROM raw_kcs WHERE source = 'file' HAVING count(*) > 0;
