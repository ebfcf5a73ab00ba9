-- Each source keeps its own raw KCs, so none overwrites another's. The latest turn is the one in use.
CREATE TABLE raw_kcs (
    source VARCHAR NOT NULL,
    question VARCHAR NOT NULL,
    content VARCHAR, -- digest of the question they were made for; NULL until that question is imported
    turn INTEGER NOT NULL,
    recipe JSON NOT NULL,
    components JSON NOT NULL,
    PRIMARY KEY (source, question)
);

CREATE TABLE embeddings (model VARCHAR NOT NULL, text VARCHAR NOT NULL, vector BLOB NOT NULL);

-- Every paid call, under a hash of its request. A request that was tried again has several rows.
CREATE TABLE replies (
    request VARCHAR NOT NULL,
    kcs JSON NOT NULL,
    failure VARCHAR NOT NULL,
    input_tokens BIGINT NOT NULL,
    output_tokens BIGINT NOT NULL,
    dollars DOUBLE -- NULL when the price is unknown
);

-- Batches that have not been collected yet.
CREATE TABLE batches (file_id VARCHAR PRIMARY KEY, document JSON NOT NULL);
