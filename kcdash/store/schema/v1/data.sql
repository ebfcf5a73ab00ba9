-- Every item the course has ever had, so that an id keeps its meaning in saved models.
CREATE TABLE all_items (
    id INTEGER PRIMARY KEY,
    hierarchy VARCHAR NOT NULL,  -- as a student-step export spells it: unit A, module B
    problem VARCHAR NOT NULL,
    step VARCHAR NOT NULL,
    levels VARCHAR,  -- as a KC export spells it, (unit) A, (module) B; NULL if no file marked the levels
    step_id VARCHAR,  -- from a KC export; several, joined by spaces, if DataShop has steps of one name
    logged BOOLEAN NOT NULL DEFAULT false,  -- among the current responses
    listed BOOLEAN NOT NULL DEFAULT false,  -- in a KC export
    provisional BOOLEAN NOT NULL DEFAULT false  -- made from a question, until an export arrives
);
CREATE VIEW items AS SELECT * FROM all_items WHERE logged OR listed OR provisional;

CREATE TABLE students (id INTEGER NOT NULL, name VARCHAR NOT NULL);
CREATE TABLE conditions (id INTEGER NOT NULL, name VARCHAR NOT NULL);

-- One row for each student, item and problem view.
CREATE TABLE responses (
    position INTEGER NOT NULL,  -- by student, then in DataShop's step-time order
    attempt_position INTEGER NOT NULL,  -- by student, then in first-attempt order
    student INTEGER NOT NULL,
    item INTEGER NOT NULL,
    view INTEGER NOT NULL,
    outcome TINYINT NOT NULL,  -- datashop.outcomes.Outcome
    start_time TIMESTAMP,
    first_time TIMESTAMP,
    correct_time TIMESTAMP,
    end_time TIMESTAMP,
    duration DOUBLE,
    incorrects INTEGER,
    hints INTEGER,
    corrects INTEGER,
    condition INTEGER NOT NULL,
    tags INTEGER NOT NULL  -- a combination of KCs: an index into logged_tags.names
);

-- The KC names of each combination, for models that tag one item differently for different students.
CREATE TABLE logged_tags (model VARCHAR PRIMARY KEY, names JSON NOT NULL);
