-- A token for each topic, replaced by every write to it, which tells readers when to reload.
CREATE TABLE revisions (topic VARCHAR PRIMARY KEY, token VARCHAR NOT NULL);

CREATE TABLE settings (name VARCHAR PRIMARY KEY, value JSON NOT NULL);

-- Slow results, under a hash of their inputs.
CREATE TABLE results (key VARCHAR PRIMARY KEY, value BLOB NOT NULL);

CREATE SEQUENCE model_order;
CREATE TABLE kc_models (
    name VARCHAR PRIMARY KEY,
    position INTEGER NOT NULL DEFAULT nextval('model_order'),
    origin VARCHAR NOT NULL,
    kcs INTEGER NOT NULL,
    document JSON NOT NULL
);
