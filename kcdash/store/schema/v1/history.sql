-- The edits of a model in kc_models. Those undone are the newest, and wait to be redone.
CREATE TABLE edits (
    model VARCHAR NOT NULL,
    number INTEGER NOT NULL,
    summary VARCHAR NOT NULL,
    made_at TIMESTAMP NOT NULL,
    undone BOOLEAN NOT NULL,
    forward JSON NOT NULL,
    backward JSON NOT NULL
);
