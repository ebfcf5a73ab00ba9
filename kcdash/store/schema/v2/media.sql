-- What follows a file's first piece, which is in `media`. Format 1 kept each file there whole.
CREATE TABLE media_pieces (key VARCHAR NOT NULL, number INTEGER NOT NULL, data BLOB NOT NULL);
