CREATE TABLE questions (
    id VARCHAR PRIMARY KEY,
    position INTEGER NOT NULL,
    names_only BOOLEAN NOT NULL,
    document JSON NOT NULL
);

-- Pictures and recordings, under a hash of the uploaded bytes.
CREATE TABLE media (key VARCHAR PRIMARY KEY, data BLOB NOT NULL);

-- `author` is a speech model's name, or 'instructor' for a correction.
CREATE TABLE transcripts (media VARCHAR, author VARCHAR, text VARCHAR NOT NULL, PRIMARY KEY (media, author));

-- Rebuilt whenever items or questions change. Questions with one `prompt` stay in one fold.
CREATE TABLE links (item INTEGER PRIMARY KEY, question VARCHAR NOT NULL, prompt VARCHAR NOT NULL);

-- The instructor's own links, which win over any match.
CREATE TABLE hand_links (item INTEGER PRIMARY KEY, question VARCHAR NOT NULL);
