-- A quiz's log. The scoring rules turn these into responses each time that they are read.
CREATE TABLE marks (
    log INTEGER NOT NULL,
    position INTEGER NOT NULL,  -- by student, then as the file lists them
    student INTEGER NOT NULL,
    item INTEGER NOT NULL,
    attempt INTEGER NOT NULL,  -- 1 for the student's earliest in the file
    share FLOAT NOT NULL,  -- of the question's points
    blank BOOLEAN NOT NULL,
    option INTEGER,  -- indexes the question's `chosen`, which is in its source
    time TIMESTAMP
);
ALTER TABLE students ADD COLUMN person VARCHAR;  -- the fields of domain.quiz.Person, as a JSON list

ALTER TABLE logs ADD COLUMN is_quiz BOOLEAN DEFAULT false;
ALTER TABLE logs ADD COLUMN earliest TIMESTAMP;
ALTER TABLE logs ADD COLUMN mean_time TIMESTAMP;
ALTER TABLE logs ADD COLUMN latest TIMESTAMP;

-- The logs that no later file has replaced, by term.
CREATE TABLE term_logs (
    log INTEGER NOT NULL,
    place INTEGER NOT NULL,  -- by term, then in order of time
    term INTEGER NOT NULL,
    term_name VARCHAR NOT NULL,
    in_use BOOLEAN NOT NULL
);

-- A format 1 course is one term.
UPDATE logs SET earliest = times.earliest, mean_time = times.mean_time, latest = times.latest
FROM (SELECT min(first_time), avg(first_time), max(first_time) FROM responses) times(earliest, mean_time, latest);
INSERT INTO term_logs SELECT id, 0, 1, 'Term 1', true FROM logs;
